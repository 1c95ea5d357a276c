<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>

  <logger name="io.tarn" level="${TARN_LOG:-info}"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
