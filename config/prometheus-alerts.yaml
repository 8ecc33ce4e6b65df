# Example rules for Prometheus. Gauges that come from the database are the same on every node, hence `max`.
groups:
  - name: budan
    rules:
      - alert: BudanDatabaseDown
        expr: budan_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: '{{ $labels.instance }} cannot use the database; see budan status' }

      - alert: BudanSlowAnswers
        expr: |
          sum by (platform) (rate(budan_ack_duration_seconds_bucket{le="0.25"}[5m]))
            / sum by (platform) (rate(budan_ack_duration_seconds_count[5m])) < 0.99
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Over 1% of the answers to {{ $labels.platform }} take more than 250 ms' }

      - alert: BudanOrdersFailing
        expr: |
          sum by (platform) (rate(budan_orders_finished_total{result!="succeeded"}[15m]))
            / sum by (platform) (rate(budan_orders_finished_total[15m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Over 10% of the orders from {{ $labels.platform }} fail' }

      - alert: BudanBacklogOld
        expr: max by (destination) (budan_backlog_age_seconds{destination!~"app:.*"}) > 1800
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'An order has waited half an hour at {{ $labels.destination }}' }

      - alert: BudanBreakerOpen
        expr: max by (destination) (avg_over_time(budan_breaker_open[5m])) > 0.5
        labels: { severity: critical }
        annotations: { summary: 'The circuit breaker of {{ $labels.destination }} is mostly open' }

      - alert: BudanWorkParked
        expr: max by (kind) (budan_parked) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: '{{ $value }} of kind {{ $labels.kind }} wait for a person' }

      - alert: BudanBalanceLow
        expr: max by (destination) (budan_balance_low) == 1
        labels: { severity: warning }
        annotations: { summary: 'The balance at {{ $labels.destination }} is low' }

      - alert: BudanDiscrepancy
        expr: max(budan_discrepancies_open) > 0
        labels: { severity: critical }
        annotations: { summary: 'The outside world contradicts the books in {{ $value }} cases' }

      - alert: BudanSupplierFailing
        expr: |
          sum by (destination) (rate(budan_calls_total{call="send",answer=~"declined|unknown|not-sent|lost"}[10m]))
            / sum by (destination) (rate(budan_calls_total{call="send"}[10m])) > 0.2
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Over 20% of the requests to {{ $labels.destination }} fail' }

      - alert: BudanAlertsFailing
        expr: max(budan_alerts_failing) == 1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'The alert webhook refuses alerts; `budan status` says why' }
