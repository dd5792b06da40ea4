apiVersion: apps/v1
kind: Deployment
metadata:
  name: linewatch
  namespace: linewatch
spec:
  template:
    spec:
      containers:
        - name: linewatch
          envFrom:
            - secretRef: { name: linewatch }
            - secretRef: { name: postgres-password }
          env:
            - name: DATABASE_URL
              value: postgres://linewatch:$(POSTGRES_PASSWORD)@postgres/linewatch
              valueFrom: null
