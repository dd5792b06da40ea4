apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: linewatch
spec:
  maxUnavailable: 1
  # No pod is ready while the database is down, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: linewatch }
