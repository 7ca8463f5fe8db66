# Workers on a host of their own: they need Redis's address, password and certificate, and S3.
name: bipoco-remote

services:
  worker:
    extends: {file: common.yml, service: worker}
    environment:
      BIPOCO_REDIS_URL: rediss://:${BIPOCO_REDIS_PASSWORD:?set it as on the main host}@${BIPOCO_REDIS_ADDRESS:?set it to the main host's name and port}?ssl_ca_certs=/run/secrets/redis_cert
      BIPOCO_S3_URL: ${BIPOCO_S3_URL:?set it as on the main host}
      BIPOCO_S3_ENDPOINT:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_DEFAULT_REGION:
      AWS_CA_BUNDLE:
      AWS_REQUEST_CHECKSUM_CALCULATION:
      AWS_RESPONSE_CHECKSUM_VALIDATION:
    secrets: [redis_cert]

secrets:
  redis_cert:
    file: ./certs/redis.crt
