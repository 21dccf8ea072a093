# The API writes the pause here. The chart sets no data, so that an upgrade or a rollback never resets it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubesweep-pause
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kubesweep.labels" (list . "pause") | nindent 4 }}
