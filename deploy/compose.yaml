# In this folder: `docker compose up`, or `docker compose --profile monitoring up`. See docs/operations.md.
services:
  linewatch:
    image: ${LINEWATCH_IMAGE:-linewatch:local}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # For operators' keys and any other variable: see example.env.
    env_file:
      - ${LINEWATCH_ENV_FILE:-example.env}
    environment:
      - DATABASE_URL=postgres://linewatch@/linewatch?host=/run/postgresql
      # Passed on where set, for the configuration file to name.
      - LINEWATCH_ADMIN_TOKEN
      - LINEWATCH_ENCRYPTION_KEY
      - LINEWATCH_PREVIOUS_ENCRYPTION_KEY
      - SLACK_APP_TOKEN
      - SLACK_BOT_TOKEN
      - SLACK_CLIENT_SECRET
      - SLACK_SIGNING_SECRET
      - SLACK_WEBHOOK_URL
      - TEAMS_APP_SECRET
      - TEAMS_WEBHOOK_URL
      # Proxy settings, where set.
      - ALL_PROXY
      - all_proxy
      - HTTP_PROXY
      - http_proxy
      - HTTPS_PROXY
      - https_proxy
      - NO_PROXY
      - no_proxy
    volumes:
      - ${LINEWATCH_CONFIG_FILE:-./linewatch.toml}:/etc/linewatch/linewatch.toml:ro
      - database-socket:/run/postgresql:ro
    ports:
      - "127.0.0.1:${LINEWATCH_PORT:-8080}:8080"
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 10s
    read_only: true
    # Timetables are downloaded to here.
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-bookworm
    # It is on no network. The only way in is its socket, which only linewatch mounts.
    network_mode: none
    environment:
      POSTGRES_USER: linewatch
      POSTGRES_DB: linewatch
      # The image insists on a password and the socket needs none, so it is random and not kept.
      POSTGRES_PASSWORD_FILE: /proc/sys/kernel/random/uuid
    volumes:
      - database:/var/lib/postgresql/data
      - database-socket:/run/postgresql
    healthcheck:
      # By TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linewatch]
      interval: 3s
      timeout: 5s
      start_period: 60s
    restart: unless-stopped

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus
    ports:
      - "127.0.0.1:9090:9090"
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      # The dashboard can be viewed, and nobody can log in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_ADMIN_PASSWORD__FILE: /proc/sys/kernel/random/uuid
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports:
      - "127.0.0.1:3000:3000"
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  database:
  database-socket:
  metrics:
