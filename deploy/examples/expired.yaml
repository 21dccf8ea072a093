# yaml-language-server: $schema=../policy.schema.json
# Objects past the time in their kubesweep.dev/ttl or kubesweep.dev/expires annotation, as soon as it passes.
apiVersion: kubesweep.dev/v1alpha1
kind: ClusterSweepPolicy
metadata:
  name: expired
spec:
  rule: expired
  kinds: [Deployment, StatefulSet, Job, Service, ConfigMap]
  warnBefore: 2h
  maxDeletes: 200 # an hour
  watch: true
  action: report # change to delete once the reports look right
