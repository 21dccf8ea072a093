# The defaults of release 0.1.0, which `helm upgrade --reuse-values` uses in place of the new ones.
image:
  repository: kubesweep
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []
reportOnly: false
logLevel: info
listenHost: 0.0.0.0
existingSecret: ""
rbac:
  collect:
    - apiGroups: ["*"]
      resources: ["*"]
  restore: false
tenants:
  serviceAccount: kubesweep-tenant
  namespaces: []
  clusterRole: edit
  aggregateRoles: true
watcher:
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
worker:
  replicas: 2
  concurrency: 32
  qps: 500
  backupLimit: 256Mi
  allowSinks: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
api:
  replicas: 1
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 512Mi }
keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 8
  waitingJobsPerWorker: 20
podMonitor:
  enabled: false
  labels: {}
redis:
  image: valkey/valkey:9.1-alpine
  maxMemory: 768Mi
  storage: 4Gi
  storageClass: ""
  networkPolicy: true
  resources:
    requests: { cpu: 50m, memory: 256Mi }
    limits: { memory: 1536Mi }
externalRedis:
  url: ""
  urlSecret: ""
  caSecret: ""
