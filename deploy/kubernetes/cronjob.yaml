# A night's batch is small, so one pod does it on its own cores. A pod keeps no files, hence the two URLs.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: headlines-nightly
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 7200
      ttlSecondsAfterFinished: 259200  # three days in which to read the log
      podFailurePolicy:
        rules:
          - action: Ignore  # an evicted pod does not use up a try
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
          - action: FailJob  # bad input stays bad; a fault that may pass exits 1, and is tried again
            onExitCodes: {operator: In, values: [2]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: update
              image: registry.example.com/headline-mining:0.1.0
              command: [headlines, update, --job, jobs/nightly.toml, "s3://news/incoming/", --out, "s3://news/results", --json]
              envFrom:
                - secretRef: {name: headlines-s3}
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
