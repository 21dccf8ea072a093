# yaml-language-server: $schema=../policy.schema.json
# An application's ConfigMaps and Secrets that nothing refers to any more.
apiVersion: kubesweep.dev/v1alpha1
kind: ClusterSweepPolicy
metadata:
  name: unused-config
spec:
  rule: unused
  selector: app.kubernetes.io/part-of=shop
  olderThan: 7d
  maxDeletes: 100
  every: 6h
  action: report # change to approve or delete once the reports look right
