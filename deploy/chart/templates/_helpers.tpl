{{/* Templates that take a list take the chart's root context first, then a component's name. */}}

{{- define "kubesweep.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{- define "kubesweep.selector" -}}
app.kubernetes.io/name: kubesweep
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The keep marker stops every policy from collecting kubesweep itself. */}}
{{- define "kubesweep.labels" -}}
{{ include "kubesweep.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
kubesweep.dev/keep: "true"
{{- end }}

{{- define "kubesweep.clusterMetadata" -}}
name: {{ include "kubesweep.name" . }}
labels: {{- include "kubesweep.labels" . | nindent 2 }}
{{- end }}

{{- define "kubesweep.metadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "kubesweep.clusterMetadata" . }}
{{- end }}

{{- define "kubesweep.secretName" -}}
{{ .Values.existingSecret | default (include "kubesweep.name" (list . "keys")) }}
{{- end }}

{{/* Empty for false. */}}
{{- define "kubesweep.bundlesRedis" -}}
{{ if not (or .Values.externalRedis.url .Values.externalRedis.urlSecret) }}true{{ end }}
{{- end }}

{{- define "kubesweep.mebibytes" -}}
{{ mul (regexFind "^[0-9]+" . | atoi) (hasSuffix "Gi" . | ternary 1024 1) }}
{{- end }}

{{/* What every pod's spec has in common. With the next template, it meets the restricted Pod Security Standard. */}}
{{- define "kubesweep.pod" -}}
{{- $values := (first .).Values -}}
# A Service's variables would begin with KUBESWEEP_, like our flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- with pick (get $values (last .)) "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "kubesweep.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{- toYaml (get (first .).Values (last .)).resources | nindent 2 }}
{{- end }}
