# For a scrape job named htnd. In Kubernetes, `namespace` and `service` tell releases apart.
groups:
  - name: htnd
    rules:
      - alert: HtndAbsent
        expr: absent(up{job="htnd"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of htnd can be scraped.

      - alert: HtndReplicaDown
        expr: up{job="htnd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: HtndStoreUnreachable
        expr: htn_store_up == 0 or htn_store_sync_age_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use its store, so its domains cannot change."

      - alert: HtndStoreChangesFailing
        expr: increase(htn_store_failed_changes_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not write a change to its store. Its log says why."

      - alert: HtndBrokenDomainVersions
        expr: htn_broken_versions > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot compile some stored versions. Its log names them."

      - alert: HtndSheddingLoad
        expr: |
          sum by (namespace, service) (rate(htn_requests_total{code="RESOURCE_EXHAUSTED"}[5m]))
            / sum by (namespace, service) (rate(htn_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests meet a full queue or a limit."

      - alert: HtndFailingRequests
        expr: |
          sum by (namespace, service) (rate(htn_requests_total{code=~"INTERNAL|UNAVAILABLE"}[5m]))
            / sum by (namespace, service) (rate(htn_requests_total[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail through no fault of theirs."

      - alert: HtndSlowPlans
        expr: |
          histogram_quantile(0.99, sum by (namespace, service, le) (
            rate(htn_request_duration_seconds_bucket{method=~"Plan|PlanBatch"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One request for plans in a hundred takes over 100 ms.

      - alert: HtndSlowTicks
        expr: |
          histogram_quantile(0.99, sum by (namespace, service, le) (
            rate(htn_stream_tick_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One stream tick in a hundred takes over 100 ms.

      - alert: HtndFailingSearches
        expr: |
          sum by (namespace, service) (rate(htn_plans_total{outcome=~"error|budget_exhausted"}[5m]))
            / sum by (namespace, service) (rate(htn_plans_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches end in an error or out of budget."

      # Each use is refused at half of the capacity.
      - alert: HtndMemoryNearLimit
        expr: htn_memory_bytes / ignoring (use) group_left htn_memory_capacity_bytes > 0.4
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} will soon refuse {{ $labels.use }} for lack of memory."

      - alert: HtndCredentialReloadFailed
        expr: increase(htn_credential_reloads_total{result="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not load new tokens or certificates."

      - alert: HtndRefusingCredentials
        expr: sum by (namespace, service) (rate(htn_refused_credentials_total[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one call a second has a missing, wrong or insufficient token.
