#!/bin/sh
# Installs, builds, and runs its arguments with HOLDLINE_REDIS_SERVER naming a Redis server to start.
set -eu
node scripts/setup.js
HOLDLINE_REDIS_SERVER=$(node --import tsx scripts/find-redis.ts)
export HOLDLINE_REDIS_SERVER
exec "$@"
