global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  # Counters belong to one process, so list every replica as a target of its own.
  - job_name: linewatch
    static_configs:
      - targets: ["linewatch:8080"]
