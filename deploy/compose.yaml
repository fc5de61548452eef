# One server, its history in PostgreSQL, and Prometheus with the alerts. See docs/deploy.md.
name: umpire

services:
  umpire:
    build: ..
    command:
      - serve
      - --grpc-addr=:7600
      - --http-addr=:7601
      - --token-file=/etc/umpire/tokens
      - --open-metrics
    environment:
      UMPIRE_HISTORY: postgres://umpire@postgres:5432/postgres?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    configs:
      - {source: tokens, target: /etc/umpire/tokens}
    ports: ["127.0.0.1:7600:7600", "127.0.0.1:7601:7601"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Longer than --shutdown-timeout, so that history is flushed.
    stop_grace_period: 25s
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: umpire
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    volumes: ["history:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=umpire, --dbname=postgres]
      interval: 2s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

configs:
  tokens:
    content: |
      admin ${UMPIRE_TOKEN:?set it to a token of 16 characters or more} decide,history

volumes:
  history:
  metrics:
