# The gateway, a GPU worker and Redis. See docs/docker.md.
name: bipoco

x-local: &local
  volumes:
    - files:/data
  depends_on:
    redis:
      condition: service_healthy

# A setting without a value is taken from the shell or .env, if it is set there.
services:
  gateway:
    <<: *local
    extends: {file: docker/common.yml, service: bipoco}
    build:
      target: gateway
    ports:
      - "${BIPOCO_PUBLISH:-127.0.0.1:8000}:8000"
    environment:
      BIPOCO_API_KEY: ${BIPOCO_API_KEY:?set it in .env, for example to the output of openssl rand -hex 24}
      BIPOCO_API_KEYS:
      BIPOCO_VIEWER_KEYS:
      BIPOCO_CAMERA_OWNERS:
      BIPOCO_MAX_UPLOAD_BYTES:
      BIPOCO_MAX_QUEUE:
      BIPOCO_RECENT_SCORES_BYTES:
      BIPOCO_VIDEO_RETENTION_DAYS:
      BIPOCO_RESULT_RETENTION_DAYS:
      BIPOCO_EVENT_RETENTION_DAYS:
      BIPOCO_EVENT_MEDIA_RETENTION_DAYS:
      BIPOCO_PUBLIC_URL: ${BIPOCO_PUBLIC_URL:-http://${BIPOCO_PUBLISH:-127.0.0.1:8000}}
      BIPOCO_WEBHOOK_URL:
      BIPOCO_WEBHOOK_SECRET:
      BIPOCO_NOTIFY_URLS:
      BIPOCO_NOTIFY_PAUSE_S:
      BIPOCO_ESCALATE_URLS:
      BIPOCO_REMIND_AFTER_S:
      BIPOCO_ESCALATE_AFTER_S:
      BIPOCO_MQTT_URL:
      BIPOCO_MQTT_DISCOVERY_PREFIX:
      BIPOCO_OWNER_ALERTS:
      BIPOCO_ALERT_MAX_AGE_S:
      BIPOCO_SNAPSHOT_LINK_S:
      BIPOCO_HEARTBEAT_URL:
      BIPOCO_HEARTBEAT_S:
      TZ:

  worker:
    <<: *local
    extends: {file: docker/common.yml, service: worker}

  redis:
    extends: {file: docker/common.yml, service: container}
    image: redis:7.2-bookworm
    user: redis
    # In this container, because Docker restarts it after a power cut without running any other first.
    entrypoint: [sh, -c, 'umask 077 && sh /etc/repair-redis-log.sh /data && exec "$$@"', sh]
    command: [redis-server, /etc/redis.conf]
    volumes:
      - redis:/data
      - ./docker/redis.conf:/etc/redis.conf:ro
      - ./store/bipoco_store/processes/repair-redis-log.sh:/etc/repair-redis-log.sh:ro
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 5s
      start_period: 60s

volumes:
  files:
  redis:
