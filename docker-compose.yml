# Tarn as a cluster. `docker/make-env` writes the secrets, and docs/operations.md has the rest.
name: tarn

x-server: &server
  restart: unless-stopped
  security_opt: [no-new-privileges:true]

x-check: &check
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 2m

x-tarn: &tarn
  <<: *server
  image: tarn:0.1.0
  build: .
  pull_policy: build
  user: "10001:10001"
  init: true
  stop_grace_period: 30s
  volumes: [/var/lib/tarn] # only caches, and each replica's own
  environment: &settings
    TARN_HOST: 0.0.0.0
    TARN_METRICS_PORT: 9464
    TARN_TRUST_PROXY: "true"
    TARN_TOKEN: ${TARN_TOKEN:?run docker/make-env}
    TARN_SECRET_KEY: ${TARN_SECRET_KEY:?run docker/make-env}
    TARN_POSTGRES_URL: postgresql://tarn:${POSTGRES_PASSWORD:?run docker/make-env}@postgres:5432/tarn
    TARN_CLICKHOUSE_URL: http://tarn:${CLICKHOUSE_PASSWORD:?run docker/make-env}@clickhouse:8123
    TARN_CATALOG_URL: http://proxy:8181
    TARN_WAREHOUSE: s3://tarn/warehouse
    TARN_S3_ENDPOINT: http://s3:8333
    TARN_S3_ACCESS_KEY: tarn
    TARN_S3_SECRET_KEY: ${S3_SECRET_KEY:?run docker/make-env}
    TARN_JAVA_OPTS: ${TARN_JAVA_OPTS:-}
    AWS_EC2_METADATA_DISABLED: "true"
  healthcheck:
    <<: *check
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/9464 && printf 'GET /health/ready HTTP/1.0\r\n\r\n' >&3 && grep -q ' 200 ' <&3

services:
  # These five wait for what they need, so they start in any order. Each takes --scale.
  gateway: {<<: *tarn, command: [serve, gateway]}
  catalog: {<<: *tarn, command: [serve, catalog]}
  writer: {<<: *tarn, command: [serve, writer]}
  cdc: {<<: *tarn, command: [serve, cdc]}
  query: {<<: *tarn, command: [serve, query]}

  # The one address of all gateways, and of all catalogs.
  proxy:
    <<: *server
    image: caddy:2.11.2-alpine
    user: "10001:10001"
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment: {XDG_DATA_HOME: /tmp, XDG_CONFIG_HOME: /tmp}
    volumes: [./docker/Caddyfile:/etc/caddy/Caddyfile:ro]
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:8181:8181"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8000/health"]}

  postgres:
    <<: *server
    image: postgres:17.6-alpine
    user: postgres
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_USER: tarn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: {<<: *check, test: [CMD, pg_isready, -h, 127.0.0.1, -U, tarn]}

  clickhouse:
    <<: *server
    image: clickhouse/clickhouse-server:26.7.3
    user: "101:101"
    ulimits: {nofile: 262144}
    environment:
      CLICKHOUSE_USER: tarn
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?run docker/make-env}
      BI_PASSWORD: ${BI_PASSWORD:?run docker/make-env}
      AWS_EC2_METADATA_DISABLED: "true"
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./docker/clickhouse-bi.xml:/etc/clickhouse-server/users.d/bi.xml:ro
    ports: ["127.0.0.1:8123:8123"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8123/ping"]}

  s3:
    <<: *server
    image: chrislusf/seaweedfs:4.18
    user: "1000:1000"
    stop_grace_period: 45s
    entrypoint: [weed]
    # The master, volume and filer ports ask for no key, so they stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.telemetry=false
      - -master.electionTimeout=1s
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.localSocket=/data/s3.sock
      - -filer.localSocket=/data/filer.sock
    environment:
      AWS_ACCESS_KEY_ID: tarn
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run docker/make-env}
    volumes: [s3:/data]
    ports: ["127.0.0.1:8333:8333"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/healthz"]}

  prometheus:
    <<: *server
    image: prom/prometheus:v3.5.0
    user: "65534:65534"
    volumes: [./grafana/prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    healthcheck: {<<: *check, test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]}

  grafana:
    <<: *server
    image: grafana/grafana:12.2.0
    user: "472"
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run docker/make-env}
      GF_PLUGINS_PREINSTALL: grafana-clickhouse-datasource
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      CLICKHOUSE_USER: bi
      CLICKHOUSE_PASSWORD: ${BI_PASSWORD:?run docker/make-env}
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    healthcheck: {<<: *check, test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]}

  mysql:
    <<: *server
    profiles: [demo]
    image: mysql:8.4.6
    user: mysql
    command: [--gtid-mode=ON, --enforce-gtid-consistency=ON, --default-time-zone=+00:00]
    environment:
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?run docker/make-env}
      MYSQL_USER: tarn
      MYSQL_PASSWORD: ${SHOP_PASSWORD:?run docker/make-env}
    volumes:
      - mysql:/var/lib/mysql
      - ./cli/src/main/resources/io/tarn/cli/demo/shop.sql:/docker-entrypoint-initdb.d/1-shop.sql:ro
      - ./docker/grants.sql:/docker-entrypoint-initdb.d/2-grants.sql:ro
    healthcheck: {<<: *check, test: [CMD, mysqladmin, ping, -h, 127.0.0.1]}

  # Defines the demo's pipeline, and ends.
  demo:
    <<: *tarn
    profiles: [demo]
    restart: on-failure:5
    depends_on:
      mysql: {condition: service_healthy}
      proxy: {condition: service_healthy}
    entrypoint: [bash, -c]
    command:
      - "tarn apply <(sed 's/host: 127.0.0.1/host: mysql/' /opt/tarn/examples/demo.yaml) && tarn sync iceberg_job"
    environment:
      TARN_URL: http://proxy:8000
      TARN_TOKEN: ${TARN_TOKEN:?run docker/make-env}
      SHOP_PORT: 3306
      SHOP_PASSWORD: ${SHOP_PASSWORD:?run docker/make-env}
    healthcheck: {disable: true}

volumes:
  postgres:
  clickhouse:
  s3:
  prometheus:
  grafana:
  mysql:
