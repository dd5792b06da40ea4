apiVersion: v1
kind: Service
metadata:
  name: linewatch
  labels: { app.kubernetes.io/name: linewatch }
spec:
  selector: { app.kubernetes.io/name: linewatch }
  ports:
    - { name: http, port: 8080, targetPort: http }
