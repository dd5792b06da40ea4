# docs/monitoring.md says what to do about each. Gauges of the whole cluster come from every replica, hence `max`.
groups:
  - name: linewatch
    rules:
      - alert: LinewatchDown
        expr: absent(up{job="linewatch"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No replica answers, so nobody is being told anything"

      - alert: LinewatchDatabaseDown
        expr: linewatch_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot read the database"

      - alert: LinewatchFeedFailing
        expr: max by (operator) (linewatch_feed_failing) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Every poll of {{ $labels.operator }} has failed for 10 minutes"

      - alert: LinewatchFeedFrozen
        expr: max by (operator) (linewatch_feed_frozen) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The timestamp in the feed of {{ $labels.operator }} has stopped"

      - alert: LinewatchFeedEntriesUnreadable
        expr: max by (operator) (linewatch_feed_unreadable_entries) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The feed of {{ $labels.operator }} has entries that cannot be read"

      - alert: LinewatchFeedNotPolled
        expr: max by (operator) (linewatch_feed_stale) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No replica is polling {{ $labels.operator }}"

      - alert: LinewatchFeedUnwatched
        expr: max by (operator) (linewatch_feed_unwatched) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "People follow {{ $labels.operator }}, but no configuration file has it"

      - alert: LinewatchTimetableMissing
        expr: max by (operator) (linewatch_timetable_missing) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The timetable of {{ $labels.operator }} has not loaded, so rides get no alerts"

      - alert: LinewatchTimetableLapsed
        expr: max by (operator) (linewatch_timetable_lapsed) == 1
        for: 1d
        labels:
          severity: warning
        annotations:
          summary: "The timetable of {{ $labels.operator }} has run out, or has not begun"

      - alert: LinewatchPollsLate
        expr: histogram_quantile(0.95, sum by (instance, le) (rate(linewatch_poll_lateness_seconds_bucket[5m]))) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Polls on {{ $labels.instance }} start over 5 seconds late"

      - alert: LinewatchActorRestarted
        expr: increase(linewatch_actor_restarts_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.actor }} actor panicked or hung"

      - alert: LinewatchMessagesStuck
        expr: max(linewatch_destinations_due_seconds) > 60
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "A destination has been due for over a minute"

      - alert: LinewatchSendsFailing
        expr: sum by (kind) (rate(linewatch_sends_total{outcome!="sent"}[15m])) / sum by (kind) (rate(linewatch_sends_total[15m])) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Most requests to {{ $labels.kind }} destinations fail"

      - alert: LinewatchDestinationFailing
        expr: max(linewatch_destinations_failing) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A destination keeps failing and gets no messages"

      - alert: LinewatchDestinationSuspended
        expr: max(linewatch_destinations_suspended) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A destination is suspended and gets no messages"

      - alert: LinewatchSendingHeld
        expr: max(linewatch_destinations_held) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Slack or Teams refuses the app, and people get no messages"

      - alert: LinewatchUnreadableRecords
        expr: max(linewatch_unreadable_records) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A stored record cannot be read, and is left out"

      - alert: LinewatchPoolExhausted
        expr: linewatch_pool_waiting > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Work on {{ $labels.instance }} keeps waiting for a database connection"
