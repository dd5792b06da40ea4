apiVersion: apps/v1
kind: Deployment
metadata:
  name: linewatch
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: linewatch }
  template:
    metadata:
      labels: { app.kubernetes.io/name: linewatch }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause below, then up to 10 s to drain.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: linewatch }
      containers:
        - name: linewatch
          image: linewatch:local
          ports:
            - { name: http, containerPort: 8080 }
          # All of it, so that an operator's key or a proxy needs no line here.
          envFrom:
            - secretRef: { name: linewatch }
          env:
            - { name: LINEWATCH_LOG_FORMAT, value: json }
            # Named, so that a pod without it waits with a clear event.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: linewatch, key: DATABASE_URL }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          # /healthz ignores the feeds and the database, which a restart would not mend.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service stop sending requests here first.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/linewatch, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: linewatch }
        # Timetables are downloaded to here.
        - name: tmp
          emptyDir: { sizeLimit: 2Gi }
