rule_files:
  - ../../deploy/prometheus/rules.yaml

tests:
  - name: an incident fires at once with its own severity, and ends five minutes after it
    interval: 1m
    external_labels: { plumbline_docs: "https://docs.example.com/" }
    input_series:
      - series: plumbline_incident_open{job="plumbline",instance="a",id="agreement-1",kind="agreement",severity="page",metric="judge",segment="all"}
        values: _ _ 1 1 stale
      - series: plumbline_incident_open{job="plumbline",instance="a",id="quality-2",kind="quality",severity="warn",metric="quality",segment="all",system="v2"}
        values: 1 1
    alert_rule_test:
      - { eval_time: 1m, alertname: PlumblineAgreement }
      - eval_time: 2m
        alertname: PlumblineAgreement
        exp_alerts:
          - exp_labels:
              {
                job: plumbline,
                id: agreement-1,
                kind: agreement,
                severity: page,
                metric: judge,
                segment: all,
              }
            exp_annotations:
              summary: judge has stopped agreeing with people in segment all (agreement-1)
              link: ""
              runbook_url: https://docs.example.com/docs/alerts.md#agreement
      - { eval_time: 9m, alertname: PlumblineAgreement }
      - eval_time: 1m
        alertname: PlumblineQuality
        exp_alerts:
          - exp_labels:
              {
                job: plumbline,
                id: quality-2,
                kind: quality,
                severity: warn,
                metric: quality,
                segment: all,
                system: v2,
              }
            exp_annotations:
              summary: The predicted quality of v2 has fallen (quality-2)
              link: ""
              runbook_url: https://docs.example.com/docs/alerts.md#quality

  - name: an alert has the newest message, also after a missed scrape, and stays one alert while that changes
    interval: 1m
    input_series:
      - series: plumbline_incident_open{job="plumbline",id="shift-1",kind="shift",severity="warn",metric="judge"}
        values: 1x3 stale
      - series: plumbline_incident_info{job="plumbline",id="shift-1",message="It fell to 0.4.",link="http://p/#shift-1"}
        values: 1 1 stale
      - series: plumbline_incident_info{job="plumbline",id="shift-1",message="It fell to 0.3.",link="http://p/#shift-1"}
        values: _ _ 1 1 stale
      - series: plumbline_incident_info{job="plumbline",id="shift-2",message="Another.",link="http://p/#shift-2"}
        values: 1x9
    alert_rule_test:
      - eval_time: 1m
        alertname: PlumblineShift
        exp_alerts:
          - exp_labels: &shift { job: plumbline, id: shift-1, kind: shift, severity: warn, metric: judge }
            exp_annotations:
              {
                summary: It fell to 0.4. (shift-1),
                link: "http://p/#shift-1",
                runbook_url: "docs/alerts.md#shift",
              }
      - eval_time: 2m
        alertname: PlumblineShift
        exp_alerts: &newest
          - exp_labels: *shift
            exp_annotations:
              {
                summary: It fell to 0.3. (shift-1),
                link: "http://p/#shift-1",
                runbook_url: "docs/alerts.md#shift",
              }
      - { eval_time: 7m, alertname: PlumblineShift, exp_alerts: *newest }
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{kind="shift"}[10m]))
        eval_time: 7m
        exp_samples: [{ value: 1 }]

  - name: a missed scrape, at 65 minutes, neither ends an alert nor restarts its wait
    interval: 1m
    input_series:
      - { series: 'plumbline_incident_open{id="1",kind="agreement"}', values: 1x64 stale 1x5 }
      - { series: 'plumbline_incident_open{id="2",kind="importance"}', values: 1x64 stale 1x5 }
      - { series: 'plumbline_incident_open{id="3",kind="quality"}', values: 1x64 stale 1x5 }
      - { series: 'plumbline_incident_open{id="4",kind="stale"}', values: 1x64 stale 1x5 }
      - { series: plumbline_refit_failing, values: 1x64 stale 1x5 }
      - { series: plumbline_monitor_unproven, values: 1x64 stale 1x5 }
      - { series: plumbline_operator_lag, values: 2000x64 stale 2000x5 }
      - { series: 'plumbline_records_total{outcome="rejected"}', values: 0+1x64 stale 66+1x5 }
      - { series: plumbline_store_gap_messages, values: _x30 7x34 stale 7x5 }
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertstate="firing"}[270s]) == 5)
        eval_time: 67m
        exp_samples: [{ value: 9 }]

  - name: a missed scrape does not bring an old gap back an hour later
    interval: 1m
    input_series:
      - { series: plumbline_store_gap_messages, values: 7x69 stale 7x70 }
    alert_rule_test:
      - { eval_time: 130m, alertname: PlumblineInputLost }

  - name: silence does not look healthy
    interval: 1m
    input_series:
      - { series: 'up{job="plumbline",instance="a"}', values: 1 0x30 }
      - { series: 'plumbline_records_total{job="plumbline",outcome="accepted"}', values: 5 stale }
    alert_rule_test:
      - { eval_time: 4m, alertname: PlumblineDown }
      - eval_time: 7m
        alertname: PlumblineDown
        exp_alerts:
          - exp_labels: { job: plumbline, instance: a, severity: page }
            exp_annotations: { summary: a does not answer, runbook_url: "docs/monitoring.md#plumblinedown" }
      - eval_time: 12m
        alertname: PlumblineUnwatched
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No retrainer is being scraped, so no incident can fire
              runbook_url: docs/monitoring.md#plumblineunwatched

  - name: a backlog warns only while it is not shrinking
    interval: 1m
    input_series:
      - { series: 'plumbline_operator_lag{job="plumbline",operator="featurize"}', values: 2000+100x40 }
      - { series: 'plumbline_operator_lag{job="plumbline",operator="score"}', values: 9000-100x40 }
    alert_rule_test:
      - eval_time: 35m
        alertname: PlumblineFallingBehind
        exp_alerts:
          - exp_labels: { job: plumbline, operator: featurize, severity: warn }
            exp_annotations:
              summary: featurize has a backlog that is not shrinking
              runbook_url: docs/monitoring.md#plumblinefallingbehind

  - name: rejections warn by their share, and a gap warns for an hour
    interval: 1m
    input_series:
      - { series: 'plumbline_records_total{job="plumbline",outcome="accepted"}', values: 0+90x40 }
      - { series: 'plumbline_records_total{job="plumbline",outcome="rejected"}', values: 0+10x40 }
      - { series: 'plumbline_store_gap_messages{job="plumbline"}', values: 7x90 }
    alert_rule_test:
      - eval_time: 35m
        alertname: PlumblineRejecting
        exp_alerts:
          - exp_labels: { job: plumbline, severity: warn }
            exp_annotations:
              {
                summary: 10% of records are being rejected,
                runbook_url: "docs/monitoring.md#plumblinerejecting",
              }
      - eval_time: 5m
        alertname: PlumblineInputLost
        exp_alerts:
          - exp_labels: { job: plumbline, severity: warn }
            exp_annotations:
              summary: Messages left their topic before the retrainer read them
              runbook_url: docs/monitoring.md#plumblineinputlost
      - { eval_time: 70m, alertname: PlumblineInputLost }
