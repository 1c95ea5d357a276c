groups:
  - name: tarn
    rules:
      - alert: TarnJobFailing
        expr: max by (name) (tarn_job_failing) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The job {{ $labels.name }} gets no further. Its status has the error."}
      - alert: TarnJobLagging
        expr: max by (name) (tarn_job_overdue_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The job {{ $labels.name }} is {{ $value | humanizeDuration }} overdue."}
      - alert: TarnLayerFailing
        expr: max by (name) (tarn_layer_failing) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The layer {{ $labels.name }} gets no further. Its status has the error."}
      - alert: TarnLayerLagging
        expr: max by (name) (tarn_layer_overdue_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The layer {{ $labels.name }} is {{ $value | humanizeDuration }} overdue."}
      - alert: TarnLoadFailing
        expr: max by (name) (tarn_load_failing) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The load {{ $labels.name }} gets no further. Its status has the error."}
      - alert: TarnLoadLagging
        expr: max by (name) (tarn_load_overdue_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The load {{ $labels.name }} is {{ $value | humanizeDuration }} overdue."}
      - alert: TarnLoadSetsRecordsAside
        expr: max by (name) (delta(tarn_load_dead_letters[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "The load {{ $labels.name }} has new dead letters."}
      - alert: TarnBinlogRunningOut
        expr: min by (name) (tarn_job_binlog_retention_left_seconds / tarn_job_binlog_retention_seconds) < 0.25
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The job {{ $labels.name }} has used three quarters of the time for which its source keeps the binlog."}
      - alert: TarnMaintenanceFailing
        expr: sum by (instance) (increase(tarn_writer_maintenance_failures_total[30m])) > 2
        labels: {severity: warning}
        annotations: {summary: "Maintenance keeps failing on {{ $labels.instance }}. Its log has the cause."}
      - alert: TarnDiskFillingUp
        expr: tarn_disk_free_bytes / tarn_disk_size_bytes < 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The disk of the {{ $labels.folder }} on {{ $labels.instance }} has {{ $value | humanizePercentage }} free."}
      - alert: TarnCatalogDown
        expr: max(tarn_dependency_up{dependency="catalog"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The catalog does not answer."}
      - alert: TarnPostgresqlDown
        expr: max(tarn_dependency_up{dependency="postgresql"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "PostgreSQL does not answer."}
      - alert: TarnWarehouseDown
        expr: max(tarn_dependency_up{dependency="warehouse"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The warehouse's store does not answer."}
      - alert: TarnClickHouseDown
        expr: max(tarn_dependency_up{dependency="clickhouse"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "ClickHouse does not answer."}
      - alert: TarnCatalogErrors
        expr: sum(rate(tarn_catalog_requests_seconds_count{status=~"5.."}[5m])) / sum(rate(tarn_catalog_requests_seconds_count[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The catalog fails {{ $value | humanizePercentage }} of its requests."}
      - alert: TarnInstanceDown
        expr: up{job="tarn"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.service }} on {{ $labels.instance }} does not answer."}
      # DNS forgets a replica that has stopped, so it is not even down. A target without a service is all five.
      - alert: TarnServiceMissing
        expr: |
          (
            label_replace(vector(1), "service", "gateway", "", "") or
            label_replace(vector(1), "service", "catalog", "", "") or
            label_replace(vector(1), "service", "writer", "", "") or
            label_replace(vector(1), "service", "cdc", "", "") or
            label_replace(vector(1), "service", "query", "", "")
          ) unless on (service) up{job="tarn"} == 1 unless on () up{job="tarn", service=""} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No instance of {{ $labels.service }} runs."}
