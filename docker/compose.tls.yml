# Publish Redis for workers on other hosts, with a password and TLS only.
x-client: &client
  environment:
    BIPOCO_REDIS_URL: rediss://:${BIPOCO_REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}@redis:6379?ssl_ca_certs=/run/secrets/redis_cert
  secrets: [redis_cert]

services:
  gateway: *client
  worker: *client
  redis:
    command:
      - redis-server
      - /etc/redis.conf
      - --requirepass
      - ${BIPOCO_REDIS_PASSWORD}
      - --port
      - "0"
      - --tls-port
      - "6379"
      - --tls-cert-file
      - /run/secrets/redis_cert
      - --tls-key-file
      - /run/secrets/redis_key
      - --tls-auth-clients
      - "no"
    environment:
      REDISCLI_AUTH: ${BIPOCO_REDIS_PASSWORD}
    ports:
      - "${BIPOCO_REDIS_PUBLISH:?set it to the address and port that workers reach, such as 10.0.0.5:6379}:6379"
    secrets: [redis_cert, redis_key]
    healthcheck:
      test: [CMD-SHELL, "redis-cli --tls --cacert /run/secrets/redis_cert ping | grep -q PONG"]

secrets:
  redis_cert:
    file: ./docker/certs/redis.crt
  redis_key:
    file: ./docker/certs/redis.key
