# Prometheus rules for one installation. A counter's series appears with its first count, which increase() misses:
# `x unless x offset` catches that.
groups:
  - name: kubesweep
    rules:
      - alert: KubesweepDown
        expr: absent(kubesweep_queue_depth)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No kubesweep process reports its queues.
          description: All of them are down, none can reach Redis, or none is scraped. Nothing is being collected.

      - alert: KubesweepQueueStalled
        expr: |
          max by (queue) (kubesweep_queue_depth{state="waiting"}) > 0
          and max by (queue) (kubesweep_queue_depth{state="active"}) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Jobs wait in the queue {{ $labels.queue }}, and no worker takes them.
          description: See whether the workers run, and whether Redis is full.

      - alert: KubesweepDeletesFailing
        expr: |
          sum by (reason) (
            (kubesweep_objects_total{outcome="failed"} unless kubesweep_objects_total{outcome="failed"} offset 15m)
            or increase(kubesweep_objects_total{outcome="failed"}[15m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: Deletes failed in the last 15 minutes ({{ $labels.reason }}).
          description: The run's report and the workers' logs name each object and the API server's answer.

      - alert: KubesweepRunsFailing
        expr: |
          sum by (rule) (
            (kubesweep_run_duration_seconds_count{state="failed"}
              unless kubesweep_run_duration_seconds_count{state="failed"} offset 15m)
            or increase(kubesweep_run_duration_seconds_count{state="failed"}[15m])
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: Runs of the rule {{ $labels.rule }} failed in the last 15 minutes.
          description: "`kubesweep runs` and the policy's Ready condition say why."

      - alert: KubesweepGaps
        expr: sum by (reason) (increase(kubesweep_gaps_total[2h])) > 0
        for: 3h
        labels: { severity: info }
        annotations:
          summary: Runs keep meeting kinds that they can't search ({{ $labels.reason }}).
          description: Garbage of those kinds stays. Mend the API group, or grant the rights that the report names.

      - alert: KubesweepExpiryLate
        expr: histogram_quantile(0.9, sum by (le) (rate(kubesweep_expiry_lag_seconds_bucket[15m]))) > 300
        for: 30m
        labels: { severity: info }
        annotations:
          summary: Expired objects are deleted more than five minutes late.
          description: Add workers or raise --qps. A policy on a schedule is late by design; `watch` is not.

      - alert: KubesweepBackupsEvicted
        expr: sum(increase(kubesweep_backups_evicted_total[1h])) > 0
        labels: { severity: info }
        annotations:
          summary: Backups gave way to newer ones before their time, so their runs can't be undone.
          description: The workers' logs name them. Raise --backup-limit, or use --backup-store.

      - alert: KubesweepThrottled
        expr: sum(rate(kubesweep_api_throttled_total[5m])) / sum(rate(kubesweep_api_requests_total[5m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The API server answers more than 5% of kubesweep's requests with 429.
          description: Lower --qps.
