# The gateway, a GPU worker and Redis. See docs/docker.md.
name: bipoco

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-bipoco: &bipoco
  <<: *container
  init: true
  stop_grace_period: 20s
  volumes:
    - files:/data
  depends_on:
    redis:
      condition: service_healthy

# A setting without a value is taken from the shell or .env, if it is set there.
x-settings: &settings
  BIPOCO_REDIS_URL: redis://redis:6379
  BIPOCO_MAX_PIXELS:
  BIPOCO_MAX_DURATION_S:
  BIPOCO_MIN_FREE_BYTES:
  BIPOCO_LEASE_S:
  BIPOCO_STALL_S:
  BIPOCO_LOG_FORMAT:

services:
  gateway:
    <<: *bipoco
    build:
      context: .
      dockerfile: docker/Dockerfile
      target: gateway
    ports:
      - "${BIPOCO_PUBLISH:-127.0.0.1:8000}:8000"
    environment:
      <<: *settings
      BIPOCO_API_KEY: ${BIPOCO_API_KEY:?set it in .env, for example to the output of openssl rand -hex 24}
      BIPOCO_API_KEYS:
      BIPOCO_MAX_UPLOAD_BYTES:
      BIPOCO_MAX_QUEUE:
      BIPOCO_VIDEO_RETENTION_DAYS:
      BIPOCO_RESULT_RETENTION_DAYS:
      BIPOCO_WEBHOOK_URL:
      BIPOCO_WEBHOOK_SECRET:

  worker:
    <<: *bipoco
    build:
      context: .
      dockerfile: docker/Dockerfile
      target: worker
    environment:
      <<: *settings
      BIPOCO_THREADS:
      BIPOCO_PREDICTOR:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  redis:
    <<: *container
    image: redis:7.2-bookworm
    user: redis
    command: [redis-server, /etc/redis.conf]
    volumes:
      - redis:/data
      - ./docker/redis.conf:/etc/redis.conf:ro
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 60s

volumes:
  files:
  redis:
