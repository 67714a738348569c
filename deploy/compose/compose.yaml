# htnd with PostgreSQL, Prometheus and Grafana, on this machine's loopback ports.
# docs/deployment.md says how to write the .env file that holds the secrets.
name: htn

services:
  htnd:
    build: ../..
    image: htn
    environment:
      HTND_STORE: postgresql://htn@postgres/htn
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      HTND_PLAN_TOKENS: /run/secrets/plan-tokens
      HTND_MANAGE_TOKENS: /run/secrets/manage-tokens
      HTND_ALLOW_HOST: htnd
      # Compose hands the secrets over only as it starts a container, and does not replace one when
      # a secret changes. It does when a variable changes, so the tokens are repeated here.
      HTND_NO_RELOAD: "true"
      RESTART_ON_CHANGE: ${PLAN_TOKEN:?set it in .env} ${MANAGE_TOKEN:?set it in .env}
    mem_limit: 2GB
    secrets: [plan-tokens, manage-tokens]
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7422:7422"]
    depends_on: [postgres]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: htn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../helm/htn/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/htn.json
    volumes:
      - ./grafana-datasource.yml:/etc/grafana/provisioning/datasources/htn.yml:ro
      - ./grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/htn.yml:ro
      - ../helm/htn/monitoring/dashboard.json:/etc/grafana/dashboards/htn.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

secrets:
  plan-tokens: {environment: PLAN_TOKEN}
  manage-tokens: {environment: MANAGE_TOKEN}

volumes:
  postgres:
  prometheus:
