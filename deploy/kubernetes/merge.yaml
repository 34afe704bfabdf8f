# Gathers the shards of shards.yaml and tests the winner, or names the shards that are unfinished.
# Read the result with: kubectl logs job/cldkt-merge
apiVersion: batch/v1
kind: Job
metadata:
  name: cldkt-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: merge
          image: cldkt-gpu
          imagePullPolicy: IfNotPresent
          args: [sweep, /shared/log.csv, --trials=64, --out=/shared/study, --merge]
          resources:
            limits:
              nvidia.com/gpu: 1 # the same kind of device as the shards had
          volumeMounts:
            - {name: shared, mountPath: /shared}
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: cldkt-shared}
