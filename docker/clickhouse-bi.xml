<!-- The read-only login for Grafana and other BI tools. -->
<clickhouse>
  <profiles>
    <reader>
      <readonly>2</readonly>
      <allow_ddl>0</allow_ddl>
      <!-- Without these, some answers from lake tables are wrong. -->
      <session_timezone>UTC</session_timezone>
      <enable_extended_results_for_datetime_functions>1</enable_extended_results_for_datetime_functions>
      <date_time_overflow_behavior>throw</date_time_overflow_behavior>
      <optimize_trivial_count_query>0</optimize_trivial_count_query>
      <use_cache_for_count_from_files>0</use_cache_for_count_from_files>
      <use_query_condition_cache>0</use_query_condition_cache>
      <input_format_parquet_filter_push_down>0</input_format_parquet_filter_push_down>
      <input_format_parquet_page_filter_push_down>0</input_format_parquet_page_filter_push_down>
      <input_format_parquet_bloom_filter_push_down>0</input_format_parquet_bloom_filter_push_down>
    </reader>
  </profiles>
  <users>
    <bi>
      <password from_env="BI_PASSWORD"/>
      <profile>reader</profile>
      <networks>
        <ip>::/0</ip>
      </networks>
      <grants>
        <query>GRANT SELECT, SHOW TABLES, SHOW DATABASES ON *.*</query>
        <!-- Tarn's statements, and the errors that quote them, may hold signed requests for files. -->
        <query>REVOKE SELECT ON system.processes</query>
        <query>REVOKE SELECT ON system.query_log</query>
        <query>REVOKE SELECT ON system.errors</query>
        <query>REVOKE SELECT ON system.error_log</query>
        <query>REVOKE SELECT ON system.text_log</query>
        <query>REVOKE SELECT ON system.query_thread_log</query>
        <query>REVOKE SELECT ON system.opentelemetry_span_log</query>
      </grants>
    </bi>
  </users>
</clickhouse>
