# Serves the model in DATA/RUN on this machine's port 8080, and keeps answers in DATA/learners.db.
#   DATA=$PWD RUN=run CLDKT_GPU_TOKEN=... docker compose -f docker/compose.yaml up
name: cldkt-gpu

services:
  serve:
    image: cldkt-gpu
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve, "${RUN:-run}", --listen, "0.0.0.0:8080"]
    environment:
      CLDKT_GPU_TOKEN: ${CLDKT_GPU_TOKEN:?set it to the secret that clients must send}
    user: ${OWNER:-1000:1000}
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - type: bind
        source: ${DATA:?set it to the full path of the folder that holds the run}
        target: /data
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 35s
    restart: unless-stopped
