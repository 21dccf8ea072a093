# yaml-language-server: $schema=../policy.schema.json
# A tenant's own policy: Jobs in this namespace that succeeded and are a day old. It acts as the namespace's tenant
# ServiceAccount, which needs a RoleBinding.
apiVersion: kubesweep.dev/v1alpha1
kind: SweepPolicy
metadata:
  name: finished-jobs
  namespace: default
spec:
  rule: select
  kinds: [Job]
  where: has(object.status.completionTime)
  olderThan: 1d
  every: 1h
  action: report # change to delete once the reports look right
