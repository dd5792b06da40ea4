# Patch in your own host and certificate. Only the public paths are listed, so /metrics, the probes
# and the admin routes stay inside the cluster.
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
          # The board.
          - path: /
            pathType: Exact
            backend: &linewatch
              service:
                name: linewatch
                port: { name: http }
          - { path: /board, pathType: Prefix, backend: *linewatch }
          - { path: /incidents, pathType: Prefix, backend: *linewatch }
          - { path: /operators, pathType: Exact, backend: *linewatch }
          - { path: /lobby, pathType: Exact, backend: *linewatch }
          - { path: /ride, pathType: Exact, backend: *linewatch }
          # Some controllers refuse a dot in an exact path.
          - { path: /ride.atom, pathType: ImplementationSpecific, backend: *linewatch }
          - { path: /ride.ics, pathType: ImplementationSpecific, backend: *linewatch }
          # The public API. There is an admin route under /api/v1/operators/ID.
          - { path: /api/v1/incidents, pathType: Prefix, backend: *linewatch }
          - { path: /api/v1/operators, pathType: Exact, backend: *linewatch }
          - { path: /api/v1/ride, pathType: Exact, backend: *linewatch }
          # The chat apps, whose requests are signed.
          - { path: /slack, pathType: Prefix, backend: *linewatch }
          - { path: /teams, pathType: Prefix, backend: *linewatch }
