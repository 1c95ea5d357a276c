global:
  scrape_interval: 10s
  scrape_timeout: 10s
  evaluation_interval: 10s

rule_files: [rules.yml]

scrape_configs:
  - job_name: tarn
    # A service's name resolves to all its replicas.
    dns_sd_configs:
      - names: [gateway, catalog, writer, cdc, query]
        type: A
        port: 9464
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
