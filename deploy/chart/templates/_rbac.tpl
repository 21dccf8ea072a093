{{/* A Role or ClusterRole, bound to a service's account. Takes root, service, kind and rules. */}}
{{- define "kubesweep.grant" -}}
{{- $this := list .root .service }}
{{- $name := include "kubesweep.name" $this }}
{{- $metadata := include (eq .kind "Role" | ternary "kubesweep.metadata" "kubesweep.clusterMetadata") $this }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata: {{- $metadata | nindent 2 }}
rules: {{- include .rules .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata: {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}

{{/* What the watcher and the workers both need to resolve a scope. Takes the root context, then their verbs on it. */}}
{{- define "kubesweep.rules.scope" -}}
{{- $verbs := rest . -}}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
{{- with (first .).Values.tenants.serviceAccount }}
- {apiGroups: [""], resources: [serviceaccounts], resourceNames: [{{ . | quote }}], verbs: [impersonate]}
{{- end }}
{{- range (first .).Values.rbac.collect }}
- {{ merge (dict "verbs" $verbs) . | toJson }}
{{- end }}
{{- end }}

{{- define "kubesweep.rules.watcher" -}}
- {apiGroups: [kubesweep.dev], resources: [clustersweeppolicies, sweeppolicies], verbs: [list, watch]}
- {apiGroups: [cleaner.vtex.io], resources: [conditionalttls], verbs: [list, watch]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
{{ include "kubesweep.rules.scope" (list . "get" "list" "watch") }}
{{- end }}

{{- define "kubesweep.rules.worker" -}}
{{- $restore := .Values.rbac.restore | ternary (list "create" "patch") list -}}
- {apiGroups: [kubesweep.dev], resources: [clustersweeppolicies, sweeppolicies], verbs: [get, list]}
- {apiGroups: [kubesweep.dev], resources: [clustersweeppolicies/status, sweeppolicies/status], verbs: [patch]}
# Patch is for finalizers, and an expired ConditionalTTL is deleted.
- {apiGroups: [cleaner.vtex.io], resources: [conditionalttls], verbs: [get, list, patch, delete]}
- {apiGroups: [cleaner.vtex.io], resources: [conditionalttls/status], verbs: [patch]}
- {apiGroups: [""], resources: [events], verbs: [create]}
{{- if and .Values.rbac.restore .Values.rbac.restoreRoles }}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles], verbs: [bind, escalate]}
{{- end }}
{{ include "kubesweep.rules.scope" (concat (list . "get" "list" "delete") $restore) }}
{{- end }}

{{- define "kubesweep.rules.api" -}}
- {apiGroups: [kubesweep.dev], resources: [clustersweeppolicies, sweeppolicies], verbs: [list]}
{{- end }}

{{- define "kubesweep.rules.readPause" -}}
- {apiGroups: [""], resources: [configmaps], resourceNames: [kubesweep-pause], verbs: [get]}
{{- end }}

{{- define "kubesweep.rules.setPause" -}}
- {apiGroups: [""], resources: [configmaps], resourceNames: [kubesweep-pause], verbs: [get, patch]}
{{- end }}
