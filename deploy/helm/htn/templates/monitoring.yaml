{{- $labels := merge (include "htn.labels" . | fromYaml) (include "htn.texts" .Values.monitoring.labels | fromYaml) }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "htn.selector" . | nindent 6 }}
  endpoints:
    # Only the headless Service has this port, so each replica is scraped once.
    - port: metrics
      interval: 15s
      relabelings:
        - {action: replace, targetLabel: job, replacement: htnd}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "monitoring/alerts.yml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "htn.name" . }}-dashboard
  labels:
    grafana_dashboard: "1"
    {{- include "htn.labels" . | nindent 4 }}
data:
  htn.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
