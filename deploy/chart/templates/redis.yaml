{{- if include "kubesweep.bundlesRedis" . }}
{{- $this := list . "redis" }}
{{- $maxMemory := include "kubesweep.mebibytes" .Values.redis.maxMemory | atoi }}
{{- $backups := .Values.worker.backupLimit | default "512Mi" }}
{{- if and (not .Values.worker.backupStore) (lt $maxMemory (include "kubesweep.mebibytes" $backups | mul 3)) }}
{{- fail (printf "redis.maxMemory (%s) must be at least three times worker.backupLimit (%s). Raise it and redis.resources, lower the limit, or set worker.backupStore." .Values.redis.maxMemory $backups) }}
{{- end }}
{{- /* Kubernetes refuses a change to a claim template, so another size would fail the whole upgrade. */}}
{{- $storage := .Values.redis.storage }}
{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace (include "kubesweep.name" $this) }}
{{- $storage = (first .spec.volumeClaimTemplates).spec.resources.requests.storage }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kubesweep.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "kubesweep.name" $this }}
  replicas: 1
  selector:
    matchLabels: {{- include "kubesweep.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kubesweep.selector" $this | nindent 8 }}
    spec:
      {{- include "kubesweep.pod" $this | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: {{ .Values.redis.image | quote }}
          # The password goes in on standard input, which keeps it off the command line.
          command:
            - sh
            - -c
            - |
              exec valkey-server - "$@" <<END
              requirepass "${REDISCLI_AUTH:?}"
              END
            - sh
          args:
            - --port 6379
            - --dir /data
            # An object is deleted as soon as Redis acknowledges its backup, so that must be on disk by then.
            - --appendonly yes
            - --appendfsync always
            - --save ""
            - --maxmemory {{ $maxMemory }}mb
            - --maxmemory-policy noeviction
          env:
            # valkey-cli reads it too.
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: {{ include "kubesweep.secretName" . }}, key: redis-password}}
          ports:
            - {name: redis, containerPort: 6379}
          livenessProbe:
            tcpSocket: {port: redis}
            failureThreshold: 6
          readinessProbe:
            exec:
              command: [valkey-cli, -e, -p, "6379", ping]
            periodSeconds: 5
            timeoutSeconds: 5
          {{- include "kubesweep.container" $this | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {kubesweep.dev/keep: "true"}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.redis.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ $storage | quote }}}
---
apiVersion: v1
kind: Service
metadata: {{- include "kubesweep.metadata" $this | nindent 2 }}
spec:
  selector: {{- include "kubesweep.selector" $this | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
{{- if .Values.redis.networkPolicy }}
---
# Whoever can write to Redis can give the workers orders.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kubesweep.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kubesweep.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 6379}]
      from:
        {{- range list "watcher" "worker" "api" }}
        - podSelector:
            matchLabels: {{- include "kubesweep.selector" (list $ .) | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
