# Keep videos, tracks and previews in S3, so that workers need no shared disk.
x-s3: &s3
  BIPOCO_S3_URL: ${BIPOCO_S3_URL:?set it to s3://bucket/prefix}
  BIPOCO_S3_ENDPOINT:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_DEFAULT_REGION:
  AWS_CA_BUNDLE:
  AWS_REQUEST_CHECKSUM_CALCULATION:
  AWS_RESPONSE_CHECKSUM_VALIDATION:

services:
  gateway:
    environment: *s3
  worker:
    environment: *s3
