# Copy .env.example to .env and fill it in, then: docker compose up --build

x-database-url: &database-url postgres://postgres:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/tickwork

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  # Above the 60 seconds that a process may take to drain.
  stop_grace_period: 70s
  env_file: .env
  environment:
    DATABASE_URL: *database-url
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    TICKWORK_ADMIN_KEY: ${TICKWORK_ADMIN_KEY:?set it in .env}
    TICKWORK_SECRET_KEY: ${TICKWORK_SECRET_KEY:?set it in .env}
    TICKWORK_DEPLOYMENT: ${TICKWORK_DEPLOYMENT:?set it in .env}
    HOST: 0.0.0.0
    # One port for both, so that they share the health check.
    PORT: 3000
    WORKER_PORT: 3000
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    timeout: 10s
    retries: 3
    start_period: 30s

services:
  api:
    <<: *service
    command: [api]
    ports:
      - ${HOST:-127.0.0.1}:${PORT:-3000}:3000

  worker:
    <<: *service
    command: [worker]

  migrate:
    build: .
    init: true
    command: [migrate]
    environment:
      DATABASE_URL: *database-url
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_DB: tickwork
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first-run server answers on the socket before it is ready.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      retries: 30

  redis:
    image: redis:7.4
    restart: unless-stopped
    # The password goes by standard input, because a command line shows in `ps`.
    command:
      - sh
      - -c
      - |
        exec docker-entrypoint.sh redis-server - <<CONFIGURATION
        requirepass "$$REDISCLI_AUTH"
        appendonly yes
        maxmemory-policy noeviction
        CONFIGURATION
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30

volumes:
  postgres:
  redis:
