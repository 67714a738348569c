apiVersion: 1
providers:
  - {name: htn, type: file, options: {path: /etc/grafana/dashboards}}
