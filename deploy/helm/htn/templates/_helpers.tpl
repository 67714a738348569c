{{/* Short enough for a Service's name with "-headless" after it. */}}
{{- define "htn.name" -}}
{{ ternary .Release.Name (print .Release.Name "-htn") (contains "htn" .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "htn.selector" -}}
app.kubernetes.io/name: htn
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "htn.labels" -}}
{{ include "htn.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* A value that is meant as text, but that YAML may have read as a number. toString would write a
million as 1e+06. A fraction or a very long number has already lost digits. */}}
{{- define "htn.text" -}}
{{- if kindIs "string" . }}{{ . }}
{{- else if and (kindIs "float64" .) (not (regexMatch "^-?[0-9]{1,15}$" (toJson .))) }}
{{- fail "a tag, password, name or label that looks like a fraction or has over 15 digits needs quotes" }}
{{- else if not (kindIs "invalid" .) }}{{ toJson . }}
{{- end }}
{{- end }}

{{/* Labels, annotations or a selector, whose values Kubernetes takes only as text. */}}
{{- define "htn.texts" -}}
{{- $texts := dict }}
{{- range $key, $value := . }}
{{- $_ := set $texts $key (include "htn.text" $value) }}
{{- end }}
{{- toYaml $texts }}
{{- end }}

{{- define "htn.tokenSecret" -}}
{{ include "htn.text" .Values.auth.existingSecret | default (print (include "htn.name" .) "-tokens") }}
{{- end }}

{{/* Every name under which the cluster knows the two Services, and the user's own. */}}
{{- define "htn.hosts" -}}
{{- $hosts := .Values.allowHosts }}
{{- range $service := list (include "htn.name" .) (print (include "htn.name" .) "-headless") }}
{{- $long := print $service "." $.Release.Namespace }}
{{- $hosts = concat $hosts (list $service $long (print $long ".svc") (print $long ".svc." $.Values.clusterDomain)) }}
{{- end }}
{{- join "," $hosts }}
{{- end }}

{{/* The container's variables. The image sets the addresses and the log's format. */}}
{{- define "htn.env" -}}
{{- $plain := dict
  "HTND_STORE" .Values.store.url
  "HTND_PLAN_TOKENS" "/etc/htn/tokens/plan-tokens"
  "HTND_MANAGE_TOKENS" "/etc/htn/tokens/manage-tokens"
  "HTND_ALLOW_HOST" (include "htn.hosts" .)
  "HTND_DRAIN_DELAY" "5" }}
{{- if .Values.store.caSecret }}
{{- $_ := set $plain "PGSSLROOTCERT" "/etc/htn/store/ca.crt" }}
{{- $_ := set $plain "PGSSLMODE" "verify-full" }}
{{- end }}
{{- if .Values.tls.existingSecret }}
{{- $_ := set $plain "HTND_TLS_CERT" "/etc/htn/tls/tls.crt" }}
{{- $_ := set $plain "HTND_TLS_KEY" "/etc/htn/tls/tls.key" }}
{{- end }}
{{- if .Values.tls.requireClientCertificate }}
{{- if not .Values.tls.existingSecret }}
{{- fail "tls.requireClientCertificate needs tls.existingSecret" }}
{{- end }}
{{- $_ := set $plain "HTND_TLS_CLIENT_CA" "/etc/htn/tls/ca.crt" }}
{{- end }}
{{- range $name, $value := mergeOverwrite $plain .Values.env }}
- name: {{ $name | quote }}
  {{- /* Not toString, which writes a million as 1e+06. */}}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- range $name, $resource := dict "HTND_THREADS" "requests.cpu" "HTND_MEMORY_LIMIT" "limits.memory" }}
{{- if not (hasKey $.Values.env $name) }}
- name: {{ $name }}
  valueFrom:
    resourceFieldRef: {resource: {{ $resource }}}
{{- end }}
{{- end }}
{{- if or .Values.store.existingSecret (include "htn.text" .Values.store.password) }}
- name: PGPASSWORD
  valueFrom:
    secretKeyRef:
      name: {{ include "htn.text" .Values.store.existingSecret | default (print (include "htn.name" .) "-store") | quote }}
      key: {{ include "htn.text" .Values.store.passwordKey | quote }}
{{- end }}
{{- end }}
