rule_files: [rules.yml]

# Each rule is quiet at first, and then fires for the one series that is in trouble.
tests:
  - interval: 1m
    input_series:
      - {series: 'tarn_job_failing{name="bad", instance="a"}', values: 1x20}
      - {series: 'tarn_job_failing{name="bad", instance="b"}', values: 1x20}
      - {series: 'tarn_job_failing{name="brief"}', values: 0x8 1 0x10}
    alert_rule_test:
      - {alertname: TarnJobFailing, eval_time: 0m}
      - alertname: TarnJobFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, name: bad}
            exp_annotations: {summary: "The job bad gets no further. Its status has the error."}
  - interval: 1m
    input_series:
      - {series: 'tarn_job_overdue_seconds{name="slow"}', values: 600x20}
      - {series: 'tarn_job_overdue_seconds{name="fine"}', values: 2x20}
    alert_rule_test:
      - {alertname: TarnJobLagging, eval_time: 0m}
      - alertname: TarnJobLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: slow}
            exp_annotations: {summary: "The job slow is 10m 0s overdue."}
  - interval: 1m
    input_series:
      - {series: 'tarn_layer_failing{name="bad", instance="a"}', values: 1x20}
      - {series: 'tarn_layer_failing{name="bad", instance="b"}', values: 1x20}
      - {series: 'tarn_layer_failing{name="brief"}', values: 0x8 1 0x10}
    alert_rule_test:
      - {alertname: TarnLayerFailing, eval_time: 0m}
      - alertname: TarnLayerFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, name: bad}
            exp_annotations: {summary: "The layer bad gets no further. Its status has the error."}
  - interval: 1m
    input_series:
      - {series: 'tarn_layer_overdue_seconds{name="slow"}', values: 600x20}
      - {series: 'tarn_layer_overdue_seconds{name="fine"}', values: 2x20}
    alert_rule_test:
      - {alertname: TarnLayerLagging, eval_time: 0m}
      - alertname: TarnLayerLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: slow}
            exp_annotations: {summary: "The layer slow is 10m 0s overdue."}
  - interval: 1m
    input_series:
      - {series: 'tarn_load_failing{name="bad", instance="a"}', values: 1x20}
      - {series: 'tarn_load_failing{name="bad", instance="b"}', values: 1x20}
      - {series: 'tarn_load_failing{name="brief"}', values: 0x8 1 0x10}
    alert_rule_test:
      - {alertname: TarnLoadFailing, eval_time: 0m}
      - alertname: TarnLoadFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, name: bad}
            exp_annotations: {summary: "The load bad gets no further. Its status has the error."}
  - interval: 1m
    input_series:
      - {series: 'tarn_load_overdue_seconds{name="slow"}', values: 600x20}
      - {series: 'tarn_load_overdue_seconds{name="fine"}', values: 2x20}
    alert_rule_test:
      - {alertname: TarnLoadLagging, eval_time: 0m}
      - alertname: TarnLoadLagging
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: slow}
            exp_annotations: {summary: "The load slow is 10m 0s overdue."}
  - interval: 1m
    input_series:
      - {series: 'tarn_load_dead_letters{name="dirty"}', values: 0x5 3x10}
      - {series: 'tarn_load_dead_letters{name="old"}', values: 7x20}
    alert_rule_test:
      - {alertname: TarnLoadSetsRecordsAside, eval_time: 0m}
      - alertname: TarnLoadSetsRecordsAside
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, name: dirty}
            exp_annotations: {summary: "The load dirty has new dead letters."}
  - interval: 1m
    input_series:
      - {series: 'tarn_job_binlog_retention_left_seconds{name="paused"}', values: 1000-60x15}
      - {series: 'tarn_job_binlog_retention_seconds{name="paused"}', values: 3600x20}
      - {series: 'tarn_job_binlog_retention_left_seconds{name="fine"}', values: 3599x20}
      - {series: 'tarn_job_binlog_retention_seconds{name="fine"}', values: 3600x20}
    alert_rule_test:
      - {alertname: TarnBinlogRunningOut, eval_time: 0m}
      - alertname: TarnBinlogRunningOut
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, name: paused}
            exp_annotations: {summary: "The job paused has used three quarters of the time for which its source keeps the binlog."}
  - interval: 1m
    input_series:
      - {series: 'tarn_writer_maintenance_failures_total{instance="a"}', values: 0+1x20}
      - {series: 'tarn_writer_maintenance_failures_total{instance="b"}', values: 9x20}
    alert_rule_test:
      - {alertname: TarnMaintenanceFailing, eval_time: 0m}
      - alertname: TarnMaintenanceFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Maintenance keeps failing on a. Its log has the cause."}
  - interval: 1m
    input_series:
      - {series: 'tarn_disk_free_bytes{instance="a", folder="home"}', values: 5x20}
      - {series: 'tarn_disk_size_bytes{instance="a", folder="home"}', values: 100x20}
      - {series: 'tarn_disk_free_bytes{instance="b", folder="home"}', values: 50x20}
      - {series: 'tarn_disk_size_bytes{instance="b", folder="home"}', values: 100x20}
    alert_rule_test:
      - {alertname: TarnDiskFillingUp, eval_time: 0m}
      - alertname: TarnDiskFillingUp
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, folder: home}
            exp_annotations: {summary: "The disk of the home on a has 5% free."}
  - interval: 1m
    input_series:
      - {series: 'tarn_dependency_up{dependency="catalog"}', values: 1x5 0x10}
    alert_rule_test:
      - {alertname: TarnCatalogDown, eval_time: 0m}
      - alertname: TarnCatalogDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The catalog does not answer."}
  - interval: 1m
    input_series:
      - {series: 'tarn_dependency_up{dependency="postgresql"}', values: 1x5 0x10}
    alert_rule_test:
      - {alertname: TarnPostgresqlDown, eval_time: 0m}
      - alertname: TarnPostgresqlDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "PostgreSQL does not answer."}
  - interval: 1m
    input_series:
      - {series: 'tarn_dependency_up{dependency="warehouse"}', values: 1x5 0x10}
    alert_rule_test:
      - {alertname: TarnWarehouseDown, eval_time: 0m}
      - alertname: TarnWarehouseDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The warehouse's store does not answer."}
  - interval: 1m
    input_series:
      - {series: 'tarn_dependency_up{dependency="clickhouse"}', values: 1x5 0x10}
    alert_rule_test:
      - {alertname: TarnClickHouseDown, eval_time: 0m}
      - alertname: TarnClickHouseDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "ClickHouse does not answer."}
  - interval: 1m
    input_series:
      - {series: 'tarn_catalog_requests_seconds_count{status="503"}', values: 0+10x20}
      - {series: 'tarn_catalog_requests_seconds_count{status="404"}', values: 0+30x20}
    alert_rule_test:
      - {alertname: TarnCatalogErrors, eval_time: 0m}
      - alertname: TarnCatalogErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The catalog fails 25% of its requests."}
  - interval: 1m
    input_series:
      - {series: 'up{job="tarn", service="cdc", instance="a"}', values: 0x20}
      - {series: 'up{job="tarn", service="cdc", instance="b"}', values: 1x20}
    alert_rule_test:
      - {alertname: TarnInstanceDown, eval_time: 0m}
      - alertname: TarnInstanceDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: tarn, service: cdc, instance: a}
            exp_annotations: {summary: "cdc on a does not answer."}
  - interval: 1m
    input_series:
      - {series: 'up{job="tarn", service="gateway"}', values: 1x20}
      - {series: 'up{job="tarn", service="catalog"}', values: 1x20}
      - {series: 'up{job="tarn", service="writer"}', values: 1x20}
      - {series: 'up{job="tarn", service="cdc"}', values: 1x20}
    alert_rule_test:
      - {alertname: TarnServiceMissing, eval_time: 0m}
      - alertname: TarnServiceMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, service: query}
            exp_annotations: {summary: "No instance of query runs."}
