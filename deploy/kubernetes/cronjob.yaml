# Collects, updates and writes the brief. A night's batch is small, so one pod does it on its own cores.
# A pod keeps no files, hence the URLs. First give it your job file, and your NewsAPI key if you have one:
#   kubectl create configmap headlines-job --from-file=jobs/feeds.toml
#   kubectl create secret generic headlines-newsapi --from-env-file=FILE_THAT_SETS_NEWSAPI_KEY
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
          volumes:
            - {name: job, configMap: {name: headlines-job}}
          containers:
            - name: nightly
              image: registry.example.com/headline-mining:0.2.0
              command:
                - sh
                - -c
                - |
                  headlines collect --job jobs/feeds.toml --to s3://news/inbox &&
                  headlines update --job jobs/feeds.toml s3://news/inbox --out s3://news/results --json
                  status=$?  # the brief is written even after a failure, since it names the sources that failed
                  headlines brief s3://news/results --to s3://news/results/brief.html && exit $status
              envFrom:
                - secretRef: {name: headlines-s3}
                - secretRef: {name: headlines-newsapi, optional: true}
              volumeMounts:
                - {name: job, mountPath: /home/headlines/jobs, readOnly: true}
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
