# Two nodes on one MySQL. docs/deploying.md says how to make the .env that it needs.
name: budan

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: .env
  configs: [{ source: budan, target: /srv/budan/budan.yaml }]
  depends_on:
    mysql: { condition: service_healthy }
  init: true
  restart: unless-stopped
  # A stop waits for the calls in flight, and records their answers.
  stop_grace_period: 150s
  logging: { driver: local }

services:
  node1:
    <<: *node
    hostname: node1
    ports: ['127.0.0.1:8080:8080', '127.0.0.1:8081:8081']
    volumes: ['witnesses1:/var/lib/budan']

  node2:
    <<: *node
    hostname: node2
    ports: ['127.0.0.1:8082:8080', '127.0.0.1:8083:8081']
    volumes: ['witnesses2:/var/lib/budan']

  mysql:
    image: mysql:8.4
    # budan takes no order from a server that could lose a commit.
    command: ['--innodb-flush-log-at-trx-commit=1', '--sync-binlog=1']
    environment:
      MYSQL_DATABASE: budan
      MYSQL_USER: budan
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?make deploy/.env first}
      MYSQL_RANDOM_ROOT_PASSWORD: 'yes'
    volumes: ['mysql:/var/lib/mysql']
    healthcheck:
      # By TCP, since the server that sets the database up listens only on its socket.
      test: ['CMD', 'mysqladmin', 'ping', '--host=127.0.0.1', '--silent']
      interval: 5s
      start_period: 3m
    restart: unless-stopped
    stop_grace_period: 60s

configs:
  budan: { file: budan.yaml }

volumes:
  mysql:
  witnesses1:
  witnesses2:
