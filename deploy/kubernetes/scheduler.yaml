# One replica sends the ticks, and the other stands by.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chunkmill-scheduler
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/component: scheduler}
    spec:
      containers:
        - name: chunkmill
          args: [scheduler, --alive-file, /tmp/alive]
          resources:
            requests: {cpu: 20m, memory: 128Mi}
            limits: {memory: 256Mi}
          livenessProbe:
            exec:
              command: [sh, -c, "find /tmp/alive -mmin -5 | grep -q ."]
            initialDelaySeconds: 30
            periodSeconds: 30
            timeoutSeconds: 10
