# Two replicas on PostgreSQL, behind a load balancer at http://127.0.0.1:8080. In this folder:
#   (umask 077; set -C; printf '%s=%s\n' POSTGRES_PASSWORD "$(openssl rand -hex 24)" \
#     POSTERN_SECRET_KEY "$(openssl rand -hex 32)" > .env)
#   docker compose up --build --wait
#   docker compose exec postern-1 postern status
# Keep a copy of .env: stored secrets can't be read without that key. The password goes in a URL, so keep it to
# letters and digits. The replicas' configuration is compose/postern.toml; after changing it, run:
#   docker compose restart postern-1 postern-2

name: postern

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    target: replica
  init: true
  # For sandbox = "strict", or a kernel with no Landlock. See docs/sandbox.md.
  # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
  restart: unless-stopped
  # Longer than limits.shutdown_timeout.
  stop_grace_period: 30s
  environment:
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of compose.yaml}
    POSTERN_SECRET_KEY: ${POSTERN_SECRET_KEY:?see the top of compose.yaml}
  # The rest of the home is each replica's own. A new volume gets the owner of its folder in the image.
  volumes:
    - ./compose/postern.toml:/var/lib/postern/postern.toml:ro
    - skills:/var/lib/postern/skills
    - agents:/var/lib/postern/agents
    - functions:/var/lib/postern/functions
  networks: [front, back]
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: postern
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of compose.yaml}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postern]
      interval: 5s
      start_period: 30s

  # Their health check is the image's.
  postern-1: *replica
  postern-2: *replica

  balancer:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./compose/balancer.conf:/etc/nginx/conf.d/default.conf:ro
    networks: [front]
    depends_on:
      postern-1: { condition: service_healthy }
      postern-2: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/api/v1/health/ready"]
      interval: 10s

networks:
  front:
  back:
    internal: true

volumes:
  database:
  skills:
  agents:
  functions:
