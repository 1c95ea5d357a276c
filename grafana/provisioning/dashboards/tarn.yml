apiVersion: 1
providers:
  - name: tarn
    folder: Tarn
    type: file
    options:
      path: /var/lib/grafana/dashboards
