# yaml-language-server: $schema=../policy.schema.json
# Leases left behind by Nodes that no longer exist.
apiVersion: kubesweep.dev/v1alpha1
kind: ClusterSweepPolicy
metadata:
  name: node-leases
spec:
  rule: leases
  every: 1h
  action: report # change to delete once the reports look right
