apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- include "htn.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.maxUnavailable }}
  selector:
    matchLabels: {{- include "htn.selector" . | nindent 6 }}
{{- if .Values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- include "htn.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "htn.name" . }}}
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .Values.autoscaling.cpuPercent }}}
  behavior:
    # The matches on a replica that goes must all be restored on the others.
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}
