# Workers on a host of their own: they need Redis's address, password and certificate, and S3.
name: bipoco-remote

services:
  worker:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: worker
    restart: unless-stopped
    init: true
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local
    environment:
      BIPOCO_REDIS_URL: rediss://:${BIPOCO_REDIS_PASSWORD:?set it as on the main host}@${BIPOCO_REDIS_ADDRESS:?set it to the main host's name and port}?ssl_ca_certs=/run/secrets/redis_cert
      BIPOCO_S3_URL: ${BIPOCO_S3_URL:?set it as on the main host}
      BIPOCO_S3_ENDPOINT:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_DEFAULT_REGION:
      BIPOCO_MAX_PIXELS:
      BIPOCO_MAX_DURATION_S:
      BIPOCO_LEASE_S:
      BIPOCO_STALL_S:
      BIPOCO_THREADS:
    secrets: [redis_cert]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

secrets:
  redis_cert:
    file: ./certs/redis.crt
