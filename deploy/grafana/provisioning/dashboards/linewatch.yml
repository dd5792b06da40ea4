apiVersion: 1

providers:
  - name: linewatch
    type: file
    options:
      # Where deploy/grafana/dashboards is mounted.
      path: /var/lib/grafana/dashboards
