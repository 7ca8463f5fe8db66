#!/bin/sh
# Make a self-signed certificate for Redis. Usage: make-certificate.sh HOST [FOLDER]
# HOST is the name or IPv4 address by which remote workers reach this machine.
set -eu

host=${1:?usage: make-certificate.sh HOST [FOLDER]}
folder=${2:-$(dirname "$0")/certs}
case $host in
    *[!0-9.]*) name="DNS:$host" ;;
    *) name="IP:$host" ;;
esac
if [ -e "$folder/redis.key" ]; then
    echo "$folder/redis.key exists; remove it to make a new one." >&2
    exit 1
fi

# The containers' users must be able to read the files, so it is the folder that keeps others out.
mkdir -p "$folder"
chmod 700 "$folder"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650 \
    -subj "/CN=bipoco-redis" -addext "subjectAltName=DNS:redis,$name" \
    -keyout "$folder/redis.key" -out "$folder/redis.crt"
chmod 644 "$folder/redis.key" "$folder/redis.crt"
