# A whole plant on one Docker host. docs/deploying.md says how to start it.
name: beltline

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # rotated

x-beltline: &beltline
  <<: *service
  image: beltline:0.1.0
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-role: &role
  <<: *beltline
  environment: &environment
    PGPASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
  volumes:
    - ${PLANT_FOLDER:?Set it in .env}:/plant:ro
    - beltline:/var/lib/beltline
  depends_on:
    kafka: {condition: service_healthy}
    timescaledb: {condition: service_healthy}
  stop_grace_period: 20s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/healthz')"]
    interval: 15s
    start_period: 2m

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # Retention acts only when it looks, and a camera writes gigabytes a minute.
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 2000
      KAFKA_LOG_SEGMENT_DELETE_DELAY_MS: 2000
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]  # it listens once it has recovered
      interval: 5s
      start_period: 5m

  timescaledb:
    <<: *service
    image: timescale/timescaledb:2.19.3-pg17
    environment:
      POSTGRES_USER: beltline
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env}
      BELTLINE_READER_PASSWORD: ${READER_PASSWORD:?Set it in .env}
      TIMESCALEDB_TELEMETRY: "off"
    command: [postgres, -c, jit=off]
    shm_size: 1g
    volumes:
      - timescaledb:/var/lib/postgresql/data
      - ../beltline/dashboards/sql/reader.sql:/docker-entrypoint-initdb.d/100-reader.sql:ro
      - ./reader-password.sql:/docker-entrypoint-initdb.d/101-reader-password.sql:ro
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]  # over TCP only once it is set up
      interval: 5s
      start_period: 5m

  sink:
    <<: *role
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [run, sink, /plant/plant.toml, --monitor=9100]

  worker:
    <<: *role
    command: [run, worker, /plant/plant.toml, --monitor=9100]
    scale: ${WORKERS:-1}

  producer:
    <<: *role
    command: [run, producer, /plant/plant.toml, --monitor=9100, "--line=${LINE:?Set it in .env}"]

  alerts:
    <<: *role
    command: [run, alerts, /plant/plant.toml, --monitor=9100]
    environment:
      <<: *environment
      BELTLINE_WEBHOOK: ${WEBHOOK:-}

  retention:
    <<: *role
    command: [run, retention, /plant/plant.toml, --monitor=9100]

  planner:
    <<: *role
    command: [run, planner, /plant/plant.toml, --monitor=9100]
    profiles: [planner]

  page:
    <<: *role
    command: [run, page, /plant/plant.toml, --monitor=9100]
    environment:
      <<: *environment
      BELTLINE_PAGE_PASSWORD: ${PAGE_PASSWORD:?Set it in .env}
    ports: ["${PUBLISH_ON:-127.0.0.1}:${PAGE_PORT:-8050}:8050"]

  dashboards:
    <<: *beltline
    restart: "no"
    command:
      - dashboards
      - /plant/plant.toml
      - --out=/provisioning
      - --database=postgresql://timescaledb/beltline?sslmode=disable
    volumes:
      - ${PLANT_FOLDER:?Set it in .env}:/plant:ro
      - provisioning:/provisioning

  grafana:
    <<: *service
    image: grafana/grafana:12.2.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Set it in .env}
      BELTLINE_READER_PASSWORD: ${READER_PASSWORD:?Set it in .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - grafana:/var/lib/grafana
      - provisioning:/etc/grafana/provisioning:ro
    ports: ["${PUBLISH_ON:-127.0.0.1}:${GRAFANA_PORT:-3000}:3000"]
    depends_on:
      dashboards: {condition: service_completed_successfully}
      sink: {condition: service_healthy}  # it makes the tables
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 15s
      start_period: 2m

volumes:
  beltline:
  grafana:
  kafka:
  provisioning:
  timescaledb:
