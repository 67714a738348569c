apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- include "htn.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  # Time for clients to find a new replica before an old one goes.
  minReadySeconds: 30
  selector:
    matchLabels: {{- include "htn.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "htn.labels" . | nindent 8 }}
      annotations: {{- include "htn.texts" .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # A Service named htnd would otherwise set variables that start with HTND_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: htnd
          image: {{ print .Values.image.repository ":" (include "htn.text" .Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env: {{- include "htn.env" . | trim | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: metrics, containerPort: 7421}
            - {name: http, containerPort: 7422}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/htn/tokens, readOnly: true}
            {{- if .Values.tls.existingSecret }}
            - {name: tls, mountPath: /etc/htn/tls, readOnly: true}
            {{- end }}
            {{- if .Values.store.caSecret }}
            - {name: store-ca, mountPath: /etc/htn/store, readOnly: true}
            {{- end }}
      volumes:
        - name: tokens
          secret: {secretName: {{ include "htn.tokenSecret" . | quote }}, defaultMode: 0440}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: {secretName: {{ include "htn.text" . | quote }}, defaultMode: 0440}
        {{- end }}
        {{- with .Values.store.caSecret }}
        - name: store-ca
          secret:
            secretName: {{ include "htn.text" . | quote }}
            items: [{key: {{ include "htn.text" $.Values.store.caKey | quote }}, path: ca.crt}]
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "htn.selector" . | nindent 14 }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- include "htn.texts" . | nindent 8 }}
      {{- end }}
      {{- range $key, $value := pick .Values "affinity" "imagePullSecrets" "tolerations" }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
