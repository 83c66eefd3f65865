global:
  scrape_interval: 15s
  evaluation_interval: 15s
  # To turn the alerts' runbook paths into links, say where your copy of this repository is served:
  # external_labels:
  #   plumbline_docs: https://git.example.com/plumbline/blob/main/

rule_files:
  - rules.yaml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: plumbline
    authorization:
      credentials_file: /tmp/plumbline-token
    static_configs:
      - targets: [plumbline:8080]
