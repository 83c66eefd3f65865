# Pages go to one webhook and warnings to another. Replace both with your own receivers.
route:
  receiver: warnings
  group_by: [alertname, id]
  group_wait: 10s
  repeat_interval: 12h
  routes:
    - matchers: [severity = page]
      receiver: pages

# A pipeline that is down is also unwatched; one page is enough.
inhibit_rules:
  - source_matchers: [alertname = PlumblineDown]
    target_matchers: [alertname = PlumblineUnwatched]

receivers:
  - name: pages
    webhook_configs:
      - url: http://127.0.0.1:5001/pages
  - name: warnings
    webhook_configs:
      - url: http://127.0.0.1:5001/warnings
