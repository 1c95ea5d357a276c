<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder class="ch.qos.logback.core.encoder.LayoutWrappingEncoder">
      <layout class="io.tarn.cli.log.LineLayout">
        <format>${TARN_LOG_FORMAT:-text}</format>
        <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}%replace( [%mdc]){'^ \[\]$', ''}: %msg%n</pattern>
      </layout>
    </encoder>
  </appender>

  <logger name="io.tarn" level="${TARN_LOG:-info}"/>
  <!-- It warns at every start that Hadoop's metrics are missing. Its failures are thrown. -->
  <logger name="org.apache.iceberg.aws.s3.S3FileIO" level="error"/>
  <!-- They warn of every try to reach a member that has died. Tarn says so once. -->
  <logger name="com.hazelcast" level="error"/>
  <logger name="io.vertx.core.eventbus.impl.clustered" level="error"/>
  <!-- It warns of every try at a broker that is down. A load's status says so once. -->
  <logger name="org.apache.kafka" level="off"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
