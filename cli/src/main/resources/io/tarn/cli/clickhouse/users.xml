<clickhouse>
  <profiles>
    <default/>
    <!-- The call that hosts the engine logs in as `default`, which can have no password. It takes the only session. -->
    <host>
      <max_sessions_for_user>1</max_sessions_for_user>
    </host>
    <reader>
      <readonly>2</readonly>
      <allow_ddl>0</allow_ddl>
      <!-- The views then refuse a NULL list, map or struct, which would read as empty. -->
      <input_format_null_as_default>0</input_format_null_as_default>
      ${exact}
    </reader>
  </profiles>
  <users>
    <default>
      <password/>
      <profile>host</profile>
      <grants>
        <query>GRANT SYSTEM LISTEN, CREATE TEMPORARY TABLE ON *.*</query>
      </grants>
    </default>
    <tarn>
      <password_sha256_hex>${admin}</password_sha256_hex>
      <profile>default</profile>
    </tarn>
    <bi>
      <password_sha256_hex>${bi}</password_sha256_hex>
      <profile>reader</profile>
      <grants>
        <query>GRANT SELECT, SHOW TABLES, SHOW DATABASES ON *.*</query>
        <!-- Tarn's statements, and the errors that quote them, may hold signed requests for files. -->
        <query>REVOKE SELECT ON system.processes</query>
        <query>REVOKE SELECT ON system.errors</query>
      </grants>
    </bi>
  </users>
</clickhouse>
