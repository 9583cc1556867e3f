# A campus service. Copy example.env to .env, fill it in, and run `docker compose up --detach`. See docs/deploy.md.

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: {driver: local}

x-simulect: &simulect
  <<: *service
  image: simulect:cpu
  pull_policy: never # The mediator builds it for all.
  init: true
  cap_drop: [ALL]
  stop_grace_period: 15s

x-check: &check
  interval: 10s
  timeout: 5s
  retries: 3

x-files: &files
  nofile: {soft: 131072, hard: 131072}

x-server-variables: &server-variables
  SIMULECT_LOG_FORMAT: json
  SIMULECT_REDIS: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379
  SIMULECT_PUBLIC_URL: https://${SIMULECT_HOST:?Set it in .env}
  SIMULECT_PROXY: ${NETWORK:-172.29.71}.2

x-server: &server
  <<: *simulect
  volumes: [data:/data]
  ulimits: *files
  depends_on:
    redis: {condition: service_healthy}

x-worker-variables: &worker-variables
  SIMULECT_LOG_FORMAT: json
  SIMULECT_SERVER: http://mediator:8000
  SIMULECT_WORKER_KEY: ${SIMULECT_WORKER_KEY:?Set it in .env}
  SIMULECT_HEALTH_PORT: "8002"

x-worker: &worker
  <<: *simulect
  volumes: [models:/models]
  healthcheck:
    <<: *check
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8002/readyz"]
    start_period: 30m # The first start downloads the model.

services:
  caddy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      SIMULECT_HOST: ${SIMULECT_HOST:?Set it in .env}
      CERTIFICATE: ${CERTIFICATE:-internal}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, ./certificates:/certificates:ro, caddy:/data]
    ulimits: *files
    networks:
      default:
        ipv4_address: ${NETWORK:-172.29.71}.2
    healthcheck:
      <<: *check
      test: [CMD, nc, -z, 127.0.0.1, "443"]

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --port, "6379", --appendonly, "yes", --appendfsync, always, --save, "",
              --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    volumes: [redis:/data]
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -p, "6379", -e, ping]

  mediator:
    <<: *server
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    command: [mediator, --lan, --port, "8000"]
    environment:
      <<: *server-variables
      SIMULECT_LECTURER_KEY: ${SIMULECT_LECTURER_KEY:?Set it in .env}
      SIMULECT_WORKER_KEY: ${SIMULECT_WORKER_KEY:?Set it in .env}
      SIMULECT_KEEP_DAYS: ${SIMULECT_KEEP_DAYS:-}
    healthcheck:
      <<: *check
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]

  display:
    <<: *server
    command: [display, --lan, --port, "8001"]
    environment:
      <<: *server-variables
      SIMULECT_PRIVACY_URL: ${SIMULECT_PRIVACY_URL:-}
    healthcheck:
      <<: *check
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8001/readyz"]

  speech:
    <<: *worker
    command: [worker, speech]
    environment:
      <<: *worker-variables
      SIMULECT_SPEECH: ${SIMULECT_SPEECH:-nvidia/canary-1b-v2}
      SIMULECT_SLOTS: ${SPEECH_SLOTS:-}

  asr: # A lighter way to hear lectures, whose translations then all come from `mt`. Start it with `--scale asr=1`.
    <<: *worker
    command: [worker, asr]
    environment:
      <<: *worker-variables
      SIMULECT_ASR: ${SIMULECT_ASR:-nvidia/parakeet-tdt-0.6b-v3}
    deploy: {replicas: 0}

  text:
    <<: *worker
    command: [worker, text]
    environment: *worker-variables

  mt:
    <<: *worker
    command: [worker, mt]
    environment:
      <<: *worker-variables
      SIMULECT_MT: ${SIMULECT_MT:-facebook/m2m100_418M}
      SIMULECT_MT_KEY: ${SIMULECT_MT_KEY:-}

networks:
  default:
    ipam:
      config:
        - subnet: ${NETWORK:-172.29.71}.0/24
          ip_range: ${NETWORK:-172.29.71}.128/25 # The rest is kept free for Caddy's fixed address.

volumes:
  caddy:
  data:
  models:
  redis:
