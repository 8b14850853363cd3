# Forge on one Docker host. Put POSTGRES_PASSWORD and FORGE_SECRET_KEY in .env first: see docs/start/installation.md.
name: forge

x-forge: &forge
  build: .
  init: true
  restart: unless-stopped
  # Keep it 10 s above FORGE_DRAIN_TIMEOUT.
  stop_grace_period: 130s
  # Model keys and any other setting.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://forge:${POSTGRES_PASSWORD:?make one with `openssl rand -hex 24`}@postgres:5432/forge
    TEMPORAL_ADDRESS: temporal:7233
    FORGE_SECRET_KEY: ${FORGE_SECRET_KEY:?make one with `openssl rand -hex 32`}
    FORGE_PUBLIC_URL: ${FORGE_PUBLIC_URL:-http://127.0.0.1:${FORGE_PORT:-4700}}
    # Inside the container. In .env, FORGE_HOST and FORGE_PORT say where the port is published.
    FORGE_HOME: /data
    FORGE_HEALTH_FILE: /tmp/forge-alive
    FORGE_HOST: 0.0.0.0
    FORGE_PORT: '4700'
  depends_on:
    migrate:
      condition: service_completed_successfully
    temporal:
      condition: service_healthy

services:
  postgres:
    image: pgvector/pgvector:0.8.1-pg18
    restart: unless-stopped
    command: postgres -c max_connections=400
    environment:
      POSTGRES_USER: forge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with `openssl rand -hex 24`}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the image's first-start server listens on a socket alone.
      test: pg_isready --host=127.0.0.1 --username=forge
      interval: 2s
      retries: 60

  # Keeps its own two databases in the same Postgres. It has no sign-in, so its port is not published.
  temporal:
    image: temporalio/auto-setup:1.29.1
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: '5432'
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: forge
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?make one with `openssl rand -hex 24`}
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_VERSION_CHECK_DISABLED: '1'
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: temporal operator namespace describe --namespace default
      interval: 5s
      retries: 60

  # Temporal's own pages. They have no sign-in and can end any run, so they are published on loopback alone.
  temporal-ui:
    image: temporalio/ui:2.42.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false'
    ports:
      - 127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080
    depends_on:
      temporal:
        condition: service_healthy
    healthcheck:
      test: wget -q --spider http://127.0.0.1:8080/
      interval: 10s

  migrate:
    <<: *forge
    command: forge migrate
    restart: 'no'
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *forge
    command: forge api
    ports:
      - ${FORGE_HOST:-127.0.0.1}:${FORGE_PORT:-4700}:4700
    volumes:
      - home:/data
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4700/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *forge
    command: forge worker
    healthcheck:
      test: test -n "$$(find /tmp/forge-alive -mmin -1)"
      interval: 10s
      start_period: 30s

volumes:
  postgres:
  home:
