apiVersion: 1
providers:
  - name: Plumbline
    folder: Plumbline
    type: file
    options:
      path: /etc/grafana/dashboards
