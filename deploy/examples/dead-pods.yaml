# yaml-language-server: $schema=../policy.schema.json
# Evicted, preempted and other dead pods, and pods stuck terminating.
apiVersion: kubesweep.dev/v1alpha1
kind: ClusterSweepPolicy
metadata:
  name: dead-pods
spec:
  rule: pods
  olderThan: 1h # time for someone to look at them
  every: 5m
  action: report # change to delete once the reports look right
