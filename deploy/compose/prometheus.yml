global:
  scrape_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: htnd
    static_configs:
      - targets: ["htnd:7421"]
