# Scrapes an htnd on this machine:  prometheus --config.file=deploy/prometheus.yml
global:
  scrape_interval: 15s

rule_files: [helm/htn/monitoring/alerts.yml]

scrape_configs:
  - job_name: htnd
    static_configs:
      - targets: ["127.0.0.1:7421"]
