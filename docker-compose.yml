# kubesweep outside the cluster that it collects from. docs/operating.md says what to put in .env.
name: kubesweep

x-environment: &environment
  KUBESWEEP_REDIS: redis://:${KUBESWEEP_REDIS_PASSWORD:?set it in .env, as docs/operating.md shows}@redis:6379
  KUBESWEEP_LISTEN: 0.0.0.0:8080
  KUBESWEEP_KUBECONFIG: /etc/kubesweep/kubeconfig
  KUBESWEEP_TENANT_SERVICE_ACCOUNT: ${KUBESWEEP_TENANT_SERVICE_ACCOUNT:-kubesweep-tenant}

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *confined
  build: { context: ., dockerfile: deploy/Dockerfile }
  # The kubeconfig's owner, since that file is private.
  user: ${KUBESWEEP_USER:-1000:1000}
  environment: *environment
  tmpfs: [/tmp]
  volumes:
    - type: bind
      source: ${KUBESWEEP_KUBECONFIG:?set it in .env to the kubeconfig of the cluster to collect from}
      target: /etc/kubesweep/kubeconfig
      read_only: true
  depends_on:
    redis: { condition: service_healthy }
  # A service drains for up to 25 seconds.
  stop_grace_period: 35s
  healthcheck:
    test: [CMD, node, --eval, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 15s
    timeout: 5s
    start_period: 30s

services:
  redis:
    <<: *confined
    image: valkey/valkey:9.1-alpine
    user: valkey
    # The password goes in on standard input, which keeps it off the command line.
    entrypoint:
      - sh
      - -c
      - |
        exec valkey-server - "$$@" <<END
        requirepass "$$REDISCLI_AUTH"
        END
      - sh
    command:
      - --port 6379
      - --dir /data
      # An object is deleted as soon as Redis acknowledges its backup, so that must be on disk by then.
      - --appendonly yes
      - --appendfsync always
      - --save ""
      - --maxmemory 1536mb
      - --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${KUBESWEEP_REDIS_PASSWORD:?set it in .env, as docs/operating.md shows}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, valkey-cli, -e, -p, "6379", ping]
      interval: 2s
      retries: 60

  watcher:
    <<: *service
    command: [watcher]

  # It publishes no port, so that `--scale worker=4` works.
  worker:
    <<: *service
    command: [worker]
    environment:
      <<: *environment
      KUBESWEEP_BACKUP_KEY: ${KUBESWEEP_BACKUP_KEY:?set it in .env, as docs/operating.md shows}
      KUBESWEEP_REPORT_ONLY: ${KUBESWEEP_REPORT_ONLY:-false}
      # These have no value here, so that each is passed on only if it is set.
      KUBESWEEP_BACKUP_STORE:
      KUBESWEEP_BACKUP_DAYS:
      KUBESWEEP_BACKUP_LIMIT:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_REGION:
      AWS_ENDPOINT_URL:

  api:
    <<: *service
    command: [api]
    environment:
      <<: *environment
      KUBESWEEP_TOKEN: ${KUBESWEEP_TOKEN:?set it in .env, as docs/operating.md shows}
    ports: ["127.0.0.1:8080:8080"]

volumes:
  redis:
