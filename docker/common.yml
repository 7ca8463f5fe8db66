# What the Compose files extend, so that a worker has the same settings on every host.
# A setting without a value is taken from the shell or .env, if it is set there.
services:
  container:
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local

  bipoco:
    extends: container
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    stop_grace_period: 20s
    environment:
      BIPOCO_REDIS_URL: redis://redis:6379
      BIPOCO_MAX_PIXELS:
      BIPOCO_MAX_DURATION_S:
      BIPOCO_MIN_FREE_BYTES:
      BIPOCO_LEASE_S:
      BIPOCO_STALL_S:
      BIPOCO_PROCESSES:
      BIPOCO_PART_S:
      BIPOCO_CAMERA_OFFLINE_S:
      BIPOCO_CAMERA_BLIND_S:
      BIPOCO_CAMERA_MAX_LAG_S:
      BIPOCO_LOG_FORMAT:

  worker:
    extends: bipoco
    build:
      target: worker
    environment:
      BIPOCO_THREADS:
      BIPOCO_PREDICTOR:
      BIPOCO_SCORER:
      BIPOCO_DETECTOR:
      BIPOCO_POSE:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
