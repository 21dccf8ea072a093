{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
{{- $secret := include "kubesweep.secretName" . }}
{{- $bundled := include "kubesweep.bundlesRedis" . }}
{{- $external := .Values.externalRedis }}
{{- $redisHost := printf "%s.%s.svc" (include "kubesweep.name" (list . "redis")) .Release.Namespace }}
{{- if and .Values.worker.backupStoreSecret (not .Values.worker.backupStore) }}
{{- fail "worker.backupStoreSecret is set without worker.backupStore, so backups would stay in Redis. Set both or neither." }}
{{- end }}
{{- range $service := list "watcher" "worker" "api" }}
{{- $this := list $ $service }}
{{- $values := get $.Values $service }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "kubesweep.metadata" $this | nindent 2 }}
spec:
  {{- if not (and (eq $service "worker") $.Values.keda.enabled) }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "kubesweep.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kubesweep.selector" $this | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        {{- with $external.url }}
        checksum/redis-url: {{ sha256sum . | quote }}
        {{- end }}
        {{- with $values.serviceAccountAnnotations }}
        # A cloud role is given to a pod when it is created, so a new role needs new pods.
        checksum/service-account: {{ toJson . | sha256sum | quote }}
        {{- end }}
    spec:
      {{- include "kubesweep.pod" $this | nindent 6 }}
      serviceAccountName: {{ include "kubesweep.name" $this }}
      # A service drains for up to 25 seconds.
      terminationGracePeriodSeconds: 35
      {{- if $bundled }}
      # A service exits if Redis is down at its start, and on a first install Redis waits for its volume.
      initContainers:
        - name: wait-for-redis
          image: {{ $image | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [node, --eval, {{ $.Files.Get "files/wait-for-redis.js" | quote }}, "{{ $redisHost }}:6379"]
          {{- include "kubesweep.container" $this | nindent 10 }}
      {{- end }}
      containers:
        - name: {{ $service }}
          image: {{ $image | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - {{ $service }}
            - --listen={{ $.Values.listenHost }}:8080
            - --log-level={{ $.Values.logLevel }}
            {{- if and $.Values.tenants.serviceAccount (ne $service "api") }}
            - --tenant-service-account={{ $.Values.tenants.serviceAccount }}
            {{- end }}
            {{- if eq $service "worker" }}
            - --report-only={{ $.Values.reportOnly }}
            - --concurrency={{ int $values.concurrency }}
            - --qps={{ int $values.qps }}
            {{- with $values.backupStore }}
            - {{ printf "--backup-store=%s" . | quote }}
            {{- end }}
            {{- with $values.backupDays }}
            - --backup-days={{ int . }}
            {{- end }}
            {{- with $values.backupLimit }}
            - --backup-limit={{ . }}
            {{- end }}
            {{- range $values.allowSinks }}
            - {{ printf "--allow-sink=%s" . | quote }}
            {{- end }}
            {{- end }}
          {{- if and (eq $service "worker") $values.backupStoreSecret }}
          envFrom:
            - secretRef: {name: {{ $values.backupStoreSecret | quote }}}
          {{- end }}
          env:
            - name: KUBESWEEP_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- if $bundled }}
            - name: KUBESWEEP_REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: redis-password}}
            - name: KUBESWEEP_REDIS
              value: redis://:$(KUBESWEEP_REDIS_PASSWORD)@{{ $redisHost }}:6379
            {{- else }}
            - name: KUBESWEEP_REDIS
              valueFrom:
                secretKeyRef:
                  name: {{ $external.urlSecret | default (include "kubesweep.name" (list $ "redis-url")) }}
                  key: url
            {{- end }}
            {{- if $external.caSecret }}
            - {name: NODE_EXTRA_CA_CERTS, value: /etc/redis-ca/ca.crt}
            {{- end }}
            {{- if eq $service "api" }}
            - name: KUBESWEEP_TOKEN
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: token}}
            {{- end }}
            {{- if eq $service "worker" }}
            - name: KUBESWEEP_BACKUP_KEY
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: backup-key}}
            {{- end }}
            # Helm writes to both.
            - {name: HOME, value: /tmp}
            - {name: TMPDIR, value: /tmp}
            {{- with $values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          # Not /readyz: a service reconnects to Redis by itself, and a restart would lose its work in hand.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- include "kubesweep.container" $this | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $external.caSecret }}
            - {name: redis-ca, mountPath: /etc/redis-ca, readOnly: true}
            {{- end }}
            {{- with $values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
        {{- with $external.caSecret }}
        - name: redis-ca
          secret:
            secretName: {{ . | quote }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        {{- with $values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
