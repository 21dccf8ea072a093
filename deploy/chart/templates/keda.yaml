{{- if .Values.keda.enabled }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "kubesweep.metadata" (list . "worker") | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "kubesweep.name" (list . "worker") }}
  minReplicaCount: {{ .Values.keda.minReplicas }}
  maxReplicaCount: {{ .Values.keda.maxReplicas }}
  # The API's gauge adds up BullMQ's wait list and its prioritized set, and reading it takes no access to Redis.
  triggers:
    {{- range list "discovery" "mark" "sweep" "lifecycle" }}
    - type: metrics-api
      name: {{ . }}
      metadata:
        url: http://{{ include "kubesweep.name" (list $ "api") }}.{{ $.Release.Namespace }}.svc:8080/metrics
        format: prometheus
        valueLocation: 'kubesweep_queue_depth{queue="{{ . }}",state="waiting"}'
        targetValue: {{ $.Values.keda.waitingJobsPerWorker | quote }}
    {{- end }}
{{- end }}
