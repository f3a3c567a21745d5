# Flower's pages, and at /metrics the whole fleet's metrics.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chunkmill-flower
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: flower}
  template:
    metadata:
      labels: {app.kubernetes.io/component: flower}
    spec:
      containers:
        - name: chunkmill
          args: [flower, --host, 0.0.0.0]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          ports:
            - {name: http, containerPort: 5555}
          livenessProbe:
            httpGet: {path: /healthcheck, port: http}
            initialDelaySeconds: 30
            periodSeconds: 30
            timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata:
  name: chunkmill-flower
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "5555"
spec:
  selector: {app.kubernetes.io/component: flower}
  ports:
    - {name: http, port: 5555, targetPort: http}
