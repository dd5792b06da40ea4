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
    # Some operators' feeds are on other ports.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        - protocol: TCP
    # An HTTP proxy.
    - ports:
        - port: 3128
    # PostgreSQL and PgBouncer.
    - ports:
        - port: 5432
        - port: 6432
