{{- if not (include "htn.text" .Values.auth.existingSecret) }}
{{- $name := include "htn.tokenSecret" . }}
{{- $installed := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ quote $name }}
  labels: {{- include "htn.labels" . | nindent 4 }}
data:
  {{- range $key, $tokens := dict "plan-tokens" .Values.auth.planTokens "manage-tokens" .Values.auth.manageTokens }}
  {{- /* A made token has a key of its own, so that emptying a list revokes the tokens in it. */}}
  {{- $made := get $installed (print "made-" $key) | default (randAlphaNum 40 | b64enc) }}
  {{- if $tokens }}
  {{ $key }}: {{ join "\n" $tokens | b64enc | quote }}
  {{- else }}
  {{ $key }}: {{ quote $made }}
  made-{{ $key }}: {{ quote $made }}
  {{- end }}
  {{- end }}
{{- end }}
{{- $password := include "htn.text" .Values.store.password }}
{{- if and $password (not .Values.store.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "htn.name" . }}-store
  labels: {{- include "htn.labels" . | nindent 4 }}
data:
  {{ include "htn.text" .Values.store.passwordKey | quote }}: {{ b64enc $password | quote }}
{{- end }}
