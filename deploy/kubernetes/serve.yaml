# Replicas of the service on a PostgreSQL of your own. Set the image, and a claim that holds the folder run.
#   kubectl create secret generic cldkt-serve --from-literal=token=... --from-literal=store=postgres://...
# After retraining into that folder: kubectl rollout restart deployment/cldkt-serve
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cldkt-serve
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0} # a model that cannot be loaded leaves the old pods serving
  selector:
    matchLabels: {app: cldkt-serve}
  template:
    metadata:
      labels: {app: cldkt-serve}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: serve
          image: cldkt-gpu
          imagePullPolicy: IfNotPresent
          args: [serve, /shared/run, "--listen=0.0.0.0:8080"]
          env:
            - name: CLDKT_GPU_TOKEN
              valueFrom:
                secretKeyRef: {name: cldkt-serve, key: token}
            - name: CLDKT_GPU_STORE
              valueFrom:
                secretKeyRef: {name: cldkt-serve, key: store}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # Not /healthz: restarting a pod does not mend its database.
          livenessProbe:
            httpGet: {path: /openapi.yaml, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]} # until the Service has stopped sending requests
          resources:
            requests: {cpu: "1", memory: 1Gi} # enough for the default --cache-mb of 256
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: shared, mountPath: /shared, readOnly: true}
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: cldkt-shared, readOnly: true}
---
apiVersion: v1
kind: Service
metadata:
  name: cldkt-serve
spec:
  selector: {app: cldkt-serve}
  ports:
    - {name: http, port: 80, targetPort: http}
