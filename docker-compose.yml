# Make .env with sh deploy/make-env.sh, then: docker compose up --build --detach --wait
name: holdline

x-holdline: &holdline
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy
  environment:
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, as .env.example shows}@redis:6379
    HOLDLINE_HISTORY_URL: postgres://holdline:${POSTGRES_PASSWORD:?sh deploy/make-env.sh adds it to .env}@postgres:5432/holdline
    HOLDLINE_API_KEY: ${HOLDLINE_API_KEY:?set it in .env, as .env.example shows}
    HOLDLINE_SIGNING_SECRET: ${HOLDLINE_SIGNING_SECRET:?set it in .env, as .env.example shows}
    HOLDLINE_ENCRYPTION_KEY: ${HOLDLINE_ENCRYPTION_KEY:?sh deploy/make-env.sh adds it to .env}
    HOLDLINE_PUBLIC_URL: ${HOLDLINE_PUBLIC_URL:-http://127.0.0.1:3000}
    HOLDLINE_READ_KEY:
    HOLDLINE_ALLOW_TARGETS:
    HOLDLINE_RETENTION:
    HOLDLINE_ALERT_URL:
    HOLDLINE_MAX_HOLD:
    OTEL_EXPORTER_OTLP_ENDPOINT:
    OTEL_EXPORTER_OTLP_HEADERS:
    # Keep this below stop_grace_period, or a stop ends in SIGKILL.
    HOLDLINE_DRAIN: "300"
  stop_grace_period: 330s
  # Each call in flight is a socket.
  ulimits:
    nofile: 65536
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory
      - ${REDIS_MAXMEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - redis-data:/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      # Loading a large append-only file takes a while.
      start_period: 5m

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: holdline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, holdline]
      interval: 5s
      timeout: 3s
      start_period: 5m

  ingress:
    <<: *holdline
    command: [serve, --role, ingress]
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *holdline
    command: [serve, --role, worker]
    deploy:
      replicas: 2

  dashboard:
    <<: *holdline
    command: [serve, --role, dashboard]
    ports:
      - 127.0.0.1:3001:3000

volumes:
  redis-data:
  postgres-data:
