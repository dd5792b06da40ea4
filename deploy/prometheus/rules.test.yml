# Each rule stays quiet at one moment and fires at another. Run: promtool test rules rules.test.yml
rule_files:
  - rules.yml

evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: up{job="linewatch",instance="a"}
        values: 1x4 0x30
      - series: up{job="linewatch",instance="b"}
        values: 1x14 0x20
    alert_rule_test:
      - alertname: LinewatchDown
        eval_time: 14m
      - alertname: LinewatchDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica answers, so nobody is being told anything

  - interval: 1m
    input_series:
      - series: linewatch_database_up{instance="a"}
        values: 1 0 1 1 0x10
    alert_rule_test:
      - alertname: LinewatchDatabaseDown
        eval_time: 5m
      - alertname: LinewatchDatabaseDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a cannot read the database

  - interval: 1m
    input_series:
      - series: linewatch_feed_unreadable_entries{operator="metro",instance="a"}
        values: 1x5 0 2x20
    alert_rule_test:
      - alertname: LinewatchFeedEntriesUnreadable
        eval_time: 18m
      - alertname: LinewatchFeedEntriesUnreadable
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: warning, operator: metro}
            exp_annotations:
              summary: The feed of metro has entries that cannot be read

  - interval: 1m
    input_series:
      - series: linewatch_feed_failing{operator="metro",instance="a"}
        values: 1x5 0 1x20
      - series: linewatch_feed_failing{operator="metro",instance="b"}
        values: 1x5 0 1x20
      - series: linewatch_feed_failing{operator="rail",instance="a"}
        values: 0x30
    alert_rule_test:
      - alertname: LinewatchFeedFailing
        eval_time: 15m
      - alertname: LinewatchFeedFailing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, operator: metro}
            exp_annotations:
              summary: Every poll of metro has failed for 10 minutes

  - interval: 1m
    input_series:
      - series: linewatch_feed_frozen{operator="metro"}
        values: 0 1x20
    alert_rule_test:
      - alertname: LinewatchFeedFrozen
        eval_time: 14m
      - alertname: LinewatchFeedFrozen
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, operator: metro}
            exp_annotations:
              summary: The timestamp in the feed of metro has stopped

  - interval: 1m
    input_series:
      - series: linewatch_feed_stale{operator="metro"}
        values: 0 1x20
    alert_rule_test:
      - alertname: LinewatchFeedNotPolled
        eval_time: 4m
      - alertname: LinewatchFeedNotPolled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, operator: metro}
            exp_annotations:
              summary: No replica is polling metro

  - interval: 1m
    input_series:
      - series: linewatch_feed_unwatched{operator="metro"}
        values: 0 1x20
      - series: linewatch_timetable_missing{operator="rail"}
        values: 0 1x20
    alert_rule_test:
      - alertname: LinewatchFeedUnwatched
        eval_time: 4m
      - alertname: LinewatchFeedUnwatched
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, operator: metro}
            exp_annotations:
              summary: People follow metro, but no configuration file has it
      - alertname: LinewatchTimetableMissing
        eval_time: 9m
      - alertname: LinewatchTimetableMissing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, operator: rail}
            exp_annotations:
              summary: The timetable of rail has not loaded, so rides get no alerts

  - interval: 1m
    input_series:
      - series: linewatch_timetable_lapsed{operator="rail"}
        values: 0 1x1500
    alert_rule_test:
      - alertname: LinewatchTimetableLapsed
        eval_time: 23h
      - alertname: LinewatchTimetableLapsed
        eval_time: 24h10m
        exp_alerts:
          - exp_labels: {severity: warning, operator: rail}
            exp_annotations:
              summary: The timetable of rail has run out, or has not begun

  - interval: 1m
    input_series:
      - series: linewatch_poll_lateness_seconds_bucket{instance="a",le="5.0"}
        values: 0+60x15 900x30
      - series: linewatch_poll_lateness_seconds_bucket{instance="a",le="30.0"}
        values: 0+60x46
      - series: linewatch_poll_lateness_seconds_bucket{instance="a",le="+Inf"}
        values: 0+60x46
    alert_rule_test:
      - alertname: LinewatchPollsLate
        eval_time: 15m
      - alertname: LinewatchPollsLate
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Polls on a start over 5 seconds late

  - interval: 1m
    input_series:
      - series: linewatch_actor_restarts_total{actor="storage"}
        values: 0x4 1x30
    alert_rule_test:
      - alertname: LinewatchActorRestarted
        eval_time: 25m
      - alertname: LinewatchActorRestarted
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, actor: storage}
            exp_annotations:
              summary: The storage actor panicked or hung

  - interval: 1m
    input_series:
      - series: linewatch_destinations_due_seconds
        values: 2x9 70+60x20
    alert_rule_test:
      - alertname: LinewatchMessagesStuck
        eval_time: 12m
      - alertname: LinewatchMessagesStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A destination has been due for over a minute

  - interval: 1m
    input_series:
      - series: linewatch_sends_total{kind="slack",outcome="sent"}
        values: 0+10x20 200x40
      - series: linewatch_sends_total{kind="slack",outcome="refused"}
        values: 0+1x61
      - series: linewatch_sends_total{kind="teams",outcome="refused"}
        values: 0x61
    alert_rule_test:
      - alertname: LinewatchSendsFailing
        eval_time: 20m
      - alertname: LinewatchSendsFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, kind: slack}
            exp_annotations:
              summary: Most requests to slack destinations fail

  - interval: 1m
    input_series:
      - series: linewatch_destinations_failing
        values: 0x9 1x20
    alert_rule_test:
      - alertname: LinewatchDestinationFailing
        eval_time: 20m
      - alertname: LinewatchDestinationFailing
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A destination keeps failing and gets no messages

  - interval: 1m
    input_series:
      - series: linewatch_destinations_suspended
        values: 0x9 1x20
    alert_rule_test:
      - alertname: LinewatchDestinationSuspended
        eval_time: 9m
      - alertname: LinewatchDestinationSuspended
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A destination is suspended and gets no messages

  - interval: 1m
    input_series:
      - series: linewatch_destinations_held
        values: 0x9 3x20
    alert_rule_test:
      - alertname: LinewatchSendingHeld
        eval_time: 9m
      - alertname: LinewatchSendingHeld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Slack or Teams refuses the app, and people get no messages

  - interval: 1m
    input_series:
      - series: linewatch_unreadable_records
        values: 0x9 1x20
    alert_rule_test:
      - alertname: LinewatchUnreadableRecords
        eval_time: 9m
      - alertname: LinewatchUnreadableRecords
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A stored record cannot be read, and is left out

  - interval: 1m
    input_series:
      - series: linewatch_pool_waiting{instance="a"}
        values: 3 3 0 0 4x20
    alert_rule_test:
      - alertname: LinewatchPoolExhausted
        eval_time: 6m
      - alertname: LinewatchPoolExhausted
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Work on a keeps waiting for a database connection
