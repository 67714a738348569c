# For `promtool test rules`. Each case names every alert that fires at that time.
rule_files: [../../deploy/helm/htn/monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a busy server just within every threshold
    interval: 1m
    input_series:
      - &up {series: 'up{job="htnd", instance="a"}', values: 1x30}
      - {series: 'htn_store_up{instance="a"}', values: 1x10 0 1x20}
      - {series: 'htn_store_sync_age_seconds{instance="a"}', values: 1x30}
      - {series: 'htn_store_failed_changes_total{instance="a"}', values: 3x30}
      - {series: 'htn_broken_versions{instance="a"}', values: 0x30}
      - &requests {series: 'htn_requests_total{code="OK"}', values: 0+980x30}
      - {series: 'htn_requests_total{code="RESOURCE_EXHAUSTED"}', values: 0+9x30}
      - {series: 'htn_requests_total{code="UNAVAILABLE"}', values: 0+9x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="0.1"}', values: 0+995x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="1"}', values: 0+1000x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="+Inf"}', values: 0+1000x30}
      # A stream lasts a match, which is not slowness.
      - {series: 'htn_request_duration_seconds_bucket{method="PlanStream", le="+Inf"}', values: 0+99x30}
      - &plans {series: 'htn_plans_total{outcome="found"}', values: 0+900x30}
      - {series: 'htn_plans_total{outcome="no_plan"}', values: 0+500x30}
      - {series: 'htn_plans_total{outcome="error"}', values: 0+70x30}
      - &capacity {series: 'htn_memory_capacity_bytes{instance="a"}', values: 1000x30}
      - {series: 'htn_memory_bytes{instance="a", use="streams"}', values: 390x30}
      - {series: 'htn_credential_reloads_total{result="ok"}', values: 0+1x30}
      - {series: 'htn_credential_reloads_total{result="failed"}', values: 0x30}
      - {series: 'htn_refused_credentials_total{reason="wrong_token"}', values: 0+50x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m}

  - name: every replica goes down
    interval: 1m
    input_series:
      - {series: 'up{job="htnd", instance="a"}', values: 1 0x30}
      - {series: 'up{job="htnd", instance="b"}', values: 1x10 0x20}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="HtndReplicaDown"}', value: 1}]
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="HtndAbsent"}', value: 1}
          - {labels: '{alertname="HtndReplicaDown"}', value: 2}

  - name: the store fails, hangs, or holds a broken version
    interval: 1m
    input_series:
      - *up
      - {series: 'htn_store_up{instance="a"}', values: 0x30}
      - {series: 'htn_store_up{instance="b"}', values: 1x30}
      - {series: 'htn_store_sync_age_seconds{instance="a"}', values: 0+60x30}
      - {series: 'htn_store_sync_age_seconds{instance="b"}', values: 0+60x30}
      - {series: 'htn_broken_versions{instance="a"}', values: 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="HtndStoreUnreachable"}', value: 2}
          - {labels: '{alertname="HtndBrokenDomainVersions"}', value: 1}

  - name: the store can be read, but refuses a change
    interval: 1m
    input_series:
      - *up
      - {series: 'htn_store_up{instance="a"}', values: 1x30}
      - {series: 'htn_store_failed_changes_total{instance="a"}', values: 0 0 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="HtndStoreChangesFailing"}', value: 1}]
      - {expr: *firing, eval_time: 25m}

  - name: overload
    interval: 1m
    input_series:
      - *up
      - *requests
      - *capacity
      - {series: 'htn_requests_total{code="RESOURCE_EXHAUSTED"}', values: 0+20x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="0.1"}', values: 0+98x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="1"}', values: 0+100x30}
      - {series: 'htn_request_duration_seconds_bucket{method="Plan", le="+Inf"}', values: 0+100x30}
      - {series: 'htn_stream_tick_duration_seconds_bucket{le="0.1"}', values: 0+98x30}
      - {series: 'htn_stream_tick_duration_seconds_bucket{le="1"}', values: 0+100x30}
      - {series: 'htn_stream_tick_duration_seconds_bucket{le="+Inf"}', values: 0+100x30}
      - {series: 'htn_memory_bytes{instance="a", use="streams"}', values: 450x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="HtndSheddingLoad"}', value: 1}
          - {labels: '{alertname="HtndSlowPlans"}', value: 1}
          - {labels: '{alertname="HtndSlowTicks"}', value: 1}
          - {labels: '{alertname="HtndMemoryNearLimit"}', value: 1}
    alert_rule_test:
      - alertname: HtndSheddingLoad
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 2% of requests meet a full queue or a limit.}

  - name: requests and searches fail
    interval: 1m
    input_series:
      - *up
      - *requests
      - *plans
      - {series: 'htn_requests_total{code="INTERNAL"}', values: 0+20x30}
      - {series: 'htn_plans_total{outcome="budget_exhausted"}', values: 0+100x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="HtndFailingRequests"}', value: 1}
          - {labels: '{alertname="HtndFailingSearches"}', value: 1}

  - name: a rotation of tokens goes wrong
    interval: 1m
    input_series:
      - *up
      - {series: 'htn_credential_reloads_total{result="failed"}', values: 0 0 1x30}
      - {series: 'htn_refused_credentials_total{reason="wrong_token"}', values: 0+120x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="HtndCredentialReloadFailed"}', value: 1}
          - {labels: '{alertname="HtndRefusingCredentials"}', value: 1}
