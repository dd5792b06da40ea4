# Needs the Prometheus Operator. The job takes the Service's name, linewatch, which the alert rules expect.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: linewatch
  namespace: linewatch
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: linewatch }
  endpoints:
    - { port: http, path: /metrics, interval: 15s }
