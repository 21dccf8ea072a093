# No image is published. Build deploy/Dockerfile, put it where your nodes can pull it, and name it here.
image:
  repository: kubesweep
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Delete nothing, whatever policies say.
reportOnly: false
logLevel: info
# "[::]" on an IPv6 cluster.
listenHost: 0.0.0.0

# A Secret of yours with the keys token, backup-key and, for the bundled Redis, redis-password (letters and digits).
# If empty, the chart makes one and keeps it. Set it wherever the chart is rendered without a cluster, as by Argo CD.
existingSecret: ""

rbac:
  # What ClusterSweepPolicies and runs from the API can reach. Workers may get, list and delete it, and the watcher may
  # get, list and watch it. The default is everything, Secrets included.
  collect:
    - apiGroups: ["*"]
      resources: ["*"]
  # Also let workers create and patch all that, which restoring those runs needs. Backups are made either way.
  restore: false
  # With restore, also let workers bind and escalate, which restoring a role or binding wider than their own needs.
  # They can then grant anyone anything.
  restoreRoles: false

tenants:
  # SweepPolicies and ConditionalTTLs act as this ServiceAccount of their own namespace, which need not exist.
  # If empty, they act with the workers' rights, inside their namespace.
  serviceAccount: kubesweep-tenant
  # In these namespaces, bind that account to clusterRole. Elsewhere it has no rights until someone binds it.
  namespaces: []
  clusterRole: edit
  # Let the built-in roles edit and admin write SweepPolicies and ConditionalTTLs, and view read them.
  # Nothing is added while serviceAccount is empty.
  aggregateRoles: true

# Each of watcher, worker, api and redis also takes nodeSelector, tolerations, affinity, topologySpreadConstraints and
# priorityClassName. The first three take env, volumes and volumeMounts too.
watcher:
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }

worker:
  replicas: 2
  # Requests in flight from each worker.
  concurrency: 32
  # Requests a second to the cluster, by all workers together. 0 is unlimited.
  qps: 500
  # s3://BUCKET/PREFIX, to keep backups and finished runs' records where they outlive Redis. If empty, they are in Redis.
  backupStore: ""
  # A Secret of yours with the store's AWS_* variables. Only workers get it.
  backupStoreSecret: ""
  # For the workers' ServiceAccount, as when a cloud role such as eks.amazonaws.com/role-arn opens the store.
  serviceAccountAnnotations: {}
  # How many days a backup is kept.
  backupDays: 7
  # Room for all backups, in Mi or Gi. If empty, 512Mi in Redis, and no limit with a backupStore.
  backupLimit: ""
  # Origins outside the cluster that a ConditionalTTL may send its CloudEvent to.
  allowSinks: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

api:
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }

# Scales the workers on queue depth, in place of worker.replicas. KEDA must be installed.
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  waitingJobsPerWorker: 20

# For the Prometheus Operator. The pods always carry the prometheus.io annotations.
podMonitor:
  enabled: false
  labels: {}

# The bundled Redis, which is Valkey. It is left out when externalRedis has a url or a urlSecret.
redis:
  image: valkey/valkey:9.1-alpine
  # In Mi or Gi. Without a worker.backupStore, at least three times the room for backups: they can double for a moment,
  # and runs need the rest.
  maxMemory: 1536Mi
  # The size of a new volume. An upgrade leaves an existing one as it is.
  storage: 6Gi
  # The cluster's default if empty.
  storageClass: ""
  # Admit only kubesweep's own pods.
  networkPolicy: true
  resources:
    requests: { cpu: 50m, memory: 256Mi }
    # Twice maxMemory, because rewriting the append-only file forks the process.
    limits: { memory: 3Gi }

externalRedis:
  # redis://:PASSWORD@HOST:PORT, or rediss:// for TLS.
  url: ""
  # Or the name of a Secret that holds it under the key url.
  urlSecret: ""
  # The name of a Secret with ca.crt, if a private authority signed the server's certificate.
  caSecret: ""
