# Two replicas on PostgreSQL, serving the model in the folder RUN on this machine's ports 8080 and 8081.
#   export CLDKT_GPU_TOKEN=... PGPASSWORD=... RUN=$PWD/run
#   docker compose -f deploy/compose/replicas.yaml up
# After retraining into RUN: docker compose -f deploy/compose/replicas.yaml kill --signal HUP serve-1 serve-2
name: cldkt-gpu-replicas

x-replica: &replica
  image: cldkt-gpu
  command: [serve, /model, --listen, "0.0.0.0:8080"]
  environment:
    CLDKT_GPU_STORE: postgres://cldkt@postgres/cldkt
    PGPASSWORD: &password ${PGPASSWORD:?set it to a password for the database}
    CLDKT_GPU_TOKEN: ${CLDKT_GPU_TOKEN:?set it to the secret that clients must send}
  user: ${OWNER:-1000:1000}
  volumes:
    # The folder, since retraining replaces the model's file.
    - {type: bind, source: "${RUN:?set it to the full path of the run's folder}", target: /model, read_only: true}
  depends_on:
    postgres: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 35s
  restart: unless-stopped

services:
  serve-1:
    <<: *replica
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    ports: ["127.0.0.1:8080:8080"]

  serve-2:
    <<: *replica
    pull_policy: never # serve-1 builds it
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: cldkt
      POSTGRES_PASSWORD: *password
    volumes: ["answers:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cldkt]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  answers:
