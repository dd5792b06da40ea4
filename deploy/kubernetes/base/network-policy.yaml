apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: linewatch
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: linewatch }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: http
  egress:
    # DNS.
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
    # Feeds, Slack, Teams and webhooks.
    - ports:
        - port: 80
        - port: 443
    # PostgreSQL and PgBouncer.
    - ports:
        - port: 5432
        - port: 6432
