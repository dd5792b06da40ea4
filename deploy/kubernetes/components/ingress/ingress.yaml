# Patch in your own host and certificate. This publishes every path, /metrics included.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: linewatch
  namespace: linewatch
spec:
  tls:
    - hosts: [linewatch.example.org]
      secretName: linewatch-tls
  rules:
    - host: linewatch.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: linewatch
                port: { name: http }
