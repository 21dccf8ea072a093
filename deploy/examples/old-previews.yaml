# yaml-language-server: $schema=../policy.schema.json
# Preview namespaces a week old. Restoring a Namespace doesn't bring back what was in it.
apiVersion: kubesweep.dev/v1alpha1
kind: ClusterSweepPolicy
metadata:
  name: old-previews
spec:
  rule: select
  kinds: [Namespace]
  namespaces: ["preview-*"]
  olderThan: 7d
  maxDeletes: 20
  schedule: "0 3 * * *"
  timeZone: UTC
  action: report # change to approve or delete once the reports look right
