{{- $tenants := .Values.tenants }}
{{- /* Without a tenant account, whoever writes a SweepPolicy borrows the workers' rights: that is never handed out. */}}
{{- if $tenants.serviceAccount }}
{{- range $tenants.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ . | quote }}
  {{- include "kubesweep.clusterMetadata" (list $ "tenant") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $tenants.clusterRole | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $tenants.serviceAccount | quote }}, namespace: {{ . | quote }}}
{{- end }}
{{- if $tenants.aggregateRoles }}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "create, update, patch, delete" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kubesweep.name" (list $ $role) }}
  labels:
    {{- include "kubesweep.labels" (list $ "tenant") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - {apiGroups: [kubesweep.dev], resources: [sweeppolicies], verbs: [{{ $verbs }}]}
  - {apiGroups: [cleaner.vtex.io], resources: [conditionalttls], verbs: [{{ $verbs }}]}
{{- end }}
{{- end }}
{{- end }}
