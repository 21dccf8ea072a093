{{- range list "watcher" "worker" "api" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "kubesweep.metadata" (list $ .) | nindent 2 }}
  {{- with (get $.Values .).serviceAccountAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{ include "kubesweep.grant" (dict "root" $ "service" . "kind" "ClusterRole" "rules" (print "kubesweep.rules." .)) }}
{{- end }}
{{ include "kubesweep.grant" (dict "root" . "service" "worker" "kind" "Role" "rules" "kubesweep.rules.readPause") }}
{{ include "kubesweep.grant" (dict "root" . "service" "api" "kind" "Role" "rules" "kubesweep.rules.setPause") }}
