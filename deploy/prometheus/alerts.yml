# Alert rules for fedbandit. docs/monitoring.md shows how to load them.
groups:
  - name: fedbandit
    rules:
      - alert: FedbanditDown
        expr: up{job="fedbandit"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: FedbanditStorageErrors
        expr: increase(fedbandit_storage_errors_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write. Check its disk for space and faults."

      - alert: FedbanditNodeNotMerging
        expr: fedbandit_link_state{state!="merging"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} is {{ $labels.state }} and learns alone.
            `fedbandit status` tells why.

      - alert: FedbanditNodesMissing
        expr: sum without (state) (fedbandit_nodes{state=~"offline|estranged|refused"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes do not merge. Repair them, or revoke those that are retired."

      - alert: FedbanditRewardsLost
        expr: >-
          sum without (outcome) (rate(fedbandit_rewards_total{outcome=~"late|unknown"}[10m]))
          / sum without (outcome) (rate(fedbandit_rewards_total[10m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the rewards for {{ $labels.model }} match no open
            decision. Raise reward_window, or send each to the node that decided.

      - alert: FedbanditSlowDecisions
        expr: histogram_quantile(0.99, rate(fedbandit_decide_duration_seconds_bucket[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One decision in a hundred takes over 50 ms on {{ $labels.instance }}."

      # An idle server takes no checkpoints, and needs none.
      - alert: FedbanditCheckpointStale
        expr: >-
          fedbandit_checkpoint_age_seconds > 3600
          and on (job, instance) changes(fedbandit_cluster_decisions[10m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is learning, but took no checkpoint in the last hour."

      - alert: FedbanditCertificateExpiring
        expr: fedbandit_certificate_expiry_seconds < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: >-
            The certificate of {{ $labels.instance }} has under 14 days left. Replace it and send
            the server SIGHUP.
