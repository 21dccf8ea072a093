{{- if not .Values.existingSecret }}
{{- $before := (lookup "v1" "Secret" .Release.Namespace (include "kubesweep.secretName" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "kubesweep.metadata" (list . "keys") | nindent 2 }}
  annotations:
    # Redis' volume outlives an uninstall, and its backups are no use without their key.
    helm.sh/resource-policy: keep
data:
  {{- range list "token" "backup-key" "redis-password" }}
  {{ . }}: {{ get $before . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
{{- with .Values.externalRedis.url }}
{{- if $.Values.externalRedis.urlSecret }}
{{- fail "Set externalRedis.url or externalRedis.urlSecret, not both." }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "kubesweep.metadata" (list $ "redis-url") | nindent 2 }}
data:
  url: {{ b64enc . | quote }}
{{- end }}
