# A sweep as an Indexed Job: each pod does one shard. When it ends, apply merge.yaml.
# Set the image, and a ReadWriteMany claim that holds log.csv. It needs Kubernetes 1.29 or later.
# To run failed shards again, delete the Job and apply it again: the finished runs are not repeated.
apiVersion: batch/v1
kind: Job
metadata:
  name: cldkt-shards
spec:
  completionMode: Indexed
  completions: 8 # the N of --shard
  parallelism: 8
  backoffLimitPerIndex: 2 # a shard that keeps failing does not stop the others
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: shard
          image: cldkt-gpu
          imagePullPolicy: IfNotPresent
          args: [sweep, /shared/log.csv, --trials=64, --out=/shared/study, "--shard=$(SHARD)/8"]
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            limits:
              nvidia.com/gpu: 1 # leave out to run on CPUs
          volumeMounts:
            - {name: shared, mountPath: /shared}
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: cldkt-shared}
