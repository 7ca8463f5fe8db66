#!/bin/sh
# Usage: repair-redis-log.sh REDIS_FOLDER. Run it before Redis starts.
#
# A power cut can leave zeros at the end of Redis's log, and Redis then refuses to start. This keeps a copy and cuts
# them off; Redis itself drops the half-written command before them. None of that was confirmed to a client.
# `redis-check-aof --fix` would also cut at damage in the middle, and lose everything after it.
# It is a shell script because Redis's image has no Python.
set -eu

folder=$1/appendonlydir
[ -f "$folder/appendonly.aof.manifest" ] || exit 0
name=$(sed -n 's/^file \([^ ]*\) .*type i.*/\1/p' "$folder/appendonly.aof.manifest" | tail -n 1)
log=$folder/$name

ends_in_zeros() {
    [ "$(tail -c "$1" "$log" | LC_ALL=C tr -d '\000' | head -c 1 | wc -c)" -eq 0 ]
}

[ -f "$log" ] && [ -s "$log" ] && ends_in_zeros 1 || exit 0

size=$(($(wc -c <"$log")))
zeros=1
too_many=$((size + 1))
while [ $((too_many - zeros)) -gt 1 ]; do
    middle=$(((zeros + too_many) / 2))
    if ends_in_zeros "$middle"; then zeros=$middle; else too_many=$middle; fi
done

copy=$1/before-repair-$(date -u +%Y%m%dT%H%M%SZ)-$name
cp "$log" "$copy"
sync
dd if=/dev/null of="$log" bs=1 seek=$((size - zeros)) 2>/dev/null
echo "Cut $zeros zero bytes, as a power cut leaves them, off Redis's log. Delete the copy once all is well: $copy"
