# What `headlines submit --job deploy/kubernetes/job.toml` creates. To apply it by hand, first make its Secret:
#   openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=headlines -keyout key.pem -out cert.pem
#   kubectl create secret generic headlines --from-file=cert.pem --from-file=key.pem --from-file=deploy/kubernetes/job.toml
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: headlines
spec:
  job:
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: driver
        image: registry.example.com/headline-mining:0.2.0
        command:
        - headlines
        - run
        - --job
        - /etc/headlines/job.toml
        - --scheduler
        - tls://headlines-scheduler:8786
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION
          value: 'True'
        - name: DASK_DISTRIBUTED__COMM__TLS__CA_FILE
          value: /etc/headlines/cert.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT
          value: /etc/headlines/cert.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY
          value: /etc/headlines/key.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT
          value: /etc/headlines/cert.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__KEY
          value: /etc/headlines/key.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT
          value: /etc/headlines/cert.pem
        - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__KEY
          value: /etc/headlines/key.pem
        envFrom:
        - secretRef:
            name: headlines-s3
        resources:
          requests:
            cpu: '1'
            memory: '4294967296'
          limits:
            memory: '4294967296'
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: job
          mountPath: /etc/headlines
          readOnly: true
      volumes:
      - name: job
        secret:
          secretName: headlines
      restartPolicy: Never
  cluster:
    spec:
      scheduler:
        spec:
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
          - name: scheduler
            image: registry.example.com/headline-mining:0.2.0
            command:
            - dask
            - scheduler
            - --port
            - '8786'
            - --protocol
            - tls
            - --host
            - $(POD_IP)
            - --no-dashboard
            - --dashboard-address
            - 127.0.0.1:0
            env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION
              value: 'True'
            - name: DASK_DISTRIBUTED__COMM__TLS__CA_FILE
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY
              value: /etc/headlines/key.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__KEY
              value: /etc/headlines/key.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__KEY
              value: /etc/headlines/key.pem
            envFrom:
            - secretRef:
                name: headlines-s3
            resources:
              requests:
                cpu: '1'
                memory: '4294967296'
              limits:
                memory: '4294967296'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
            volumeMounts:
            - name: job
              mountPath: /etc/headlines
              readOnly: true
            ports:
            - name: tcp-comm
              protocol: TCP
              containerPort: 8786
          volumes:
          - name: job
            secret:
              secretName: headlines
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: headlines
            dask.org/component: scheduler
          ports:
          - name: tcp-comm
            protocol: TCP
            port: 8786
            targetPort: tcp-comm
      worker:
        replicas: 8
        spec:
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
          - name: worker
            image: registry.example.com/headline-mining:0.2.0
            command:
            - dask
            - worker
            - tls://headlines-scheduler:8786
            - --name
            - $(DASK_WORKER_NAME)
            - --nthreads
            - '2'
            - --protocol
            - tls
            - --host
            - $(POD_IP)
            - --no-dashboard
            - --dashboard-address
            - 127.0.0.1:0
            - --memory-limit
            - '4294967296'
            env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION
              value: 'True'
            - name: DASK_DISTRIBUTED__COMM__TLS__CA_FILE
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY
              value: /etc/headlines/key.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__KEY
              value: /etc/headlines/key.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT
              value: /etc/headlines/cert.pem
            - name: DASK_DISTRIBUTED__COMM__TLS__WORKER__KEY
              value: /etc/headlines/key.pem
            envFrom:
            - secretRef:
                name: headlines-s3
            resources:
              requests:
                cpu: '2'
                memory: '4294967296'
              limits:
                memory: '4294967296'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
            volumeMounts:
            - name: job
              mountPath: /etc/headlines
              readOnly: true
          volumes:
          - name: job
            secret:
              secretName: headlines
