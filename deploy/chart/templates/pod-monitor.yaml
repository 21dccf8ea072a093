{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "kubesweep.name" (list . "metrics") }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubesweep.labels" (list . "metrics") | fromYaml | merge (dict) .Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kubesweep
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  podMetricsEndpoints:
    - port: http
{{- end }}
