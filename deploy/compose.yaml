# A scheduler, two workers and MinIO on one host. Only MinIO is published, and only on loopback.
#   export STORE_PASSWORD=...        eight characters or more
#   docker compose -f deploy/compose.yaml up --build --detach
#   docker compose -f deploy/compose.yaml run --rm driver
name: headlines

x-headlines: &headlines
  image: headline-mining
  pull_policy: never
  init: true
  environment:
    AWS_ACCESS_KEY_ID: headlines
    AWS_SECRET_ACCESS_KEY: ${STORE_PASSWORD:?choose a password for the store}
    AWS_ENDPOINT_URL: http://minio:9000
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"

services:
  minio:
    build:
      dockerfile_inline: |
        FROM mambaorg/micromamba:2
        RUN micromamba install --yes --name base --channel conda-forge minio-server && mkdir /home/mambauser/data
    # A folder of the data drive is a bucket.
    command: [sh, -c, "mkdir -p /home/mambauser/data/news && exec minio server /home/mambauser/data --quiet"]
    environment:
      MINIO_ROOT_USER: headlines
      MINIO_ROOT_PASSWORD: ${STORE_PASSWORD:?choose a password for the store}
      MINIO_UPDATE: "off"
      MINIO_BROWSER: "off"
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["store:/home/mambauser/data"]

  scheduler:
    <<: *headlines
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [dask, scheduler, --host, scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]

  worker:
    <<: *headlines
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, 2GiB,
              --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    deploy: {replicas: 2}
    depends_on: [scheduler, minio]

  driver:
    <<: *headlines
    profiles: [job]
    command: [headlines, demo, --out, "s3://news/demo", --scheduler, "tcp://scheduler:8786"]
    depends_on: [worker]

volumes:
  store:
