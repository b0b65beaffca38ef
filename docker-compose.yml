# A coordinator and three nodes on one machine. See docs/deployment.md.
#
# The first start generates the tokens. The join and client tokens have a volume each, so that a
# container sees only the ones it needs. A server's admin token stays in its own /data.

x-container: &container
  image: ${FEDBANDIT_IMAGE:-fedbandit}
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *container
  restart: unless-stopped
  stop_grace_period: 30s
  logging: {driver: local}  # Rotates, unlike the default.
  environment: &server-environment
    FEDBANDIT_JOIN_TOKEN_FILE: /tokens/join/token
    FEDBANDIT_CLIENT_TOKEN_FILE: /tokens/client/token
    FEDBANDIT_TOKEN_FILE: /data/admin-token  # For commands run with `docker compose exec`.

x-node: &node
  <<: *server
  command: [node, "--coordinator=coordinator:7400"]
  depends_on: [coordinator]

services:
  coordinator:
    <<: *server
    pull_policy: build
    build:
      context: .
      network: ${BUILD_NETWORK:-default}
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:13-slim}
    command: [coordinator]
    ports:
      - ${COORDINATOR_LISTEN:-127.0.0.1:7400}:7400
      - ${COORDINATOR_HTTP:-127.0.0.1:7480}:7480
    volumes: [coordinator:/data, join-token:/tokens/join, client-token:/tokens/client]

  node1:
    <<: *node
    environment: {<<: *server-environment, FEDBANDIT_NAME: node1}
    ports:
      - ${NODE1_LISTEN:-127.0.0.1:7401}:7400
      - ${NODE1_HTTP:-127.0.0.1:7481}:7480
    volumes: [node1:/data, join-token:/tokens/join:ro, client-token:/tokens/client]

  node2:
    <<: *node
    environment: {<<: *server-environment, FEDBANDIT_NAME: node2}
    ports:
      - ${NODE2_LISTEN:-127.0.0.1:7402}:7400
      - ${NODE2_HTTP:-127.0.0.1:7482}:7480
    volumes: [node2:/data, join-token:/tokens/join:ro, client-token:/tokens/client]

  node3:
    <<: *node
    environment: {<<: *server-environment, FEDBANDIT_NAME: node3}
    ports:
      - ${NODE3_LISTEN:-127.0.0.1:7403}:7400
      - ${NODE3_HTTP:-127.0.0.1:7483}:7480
    volumes: [node3:/data, join-token:/tokens/join:ro, client-token:/tokens/client]

  # The command line with the client token, for `docker compose run --rm client ...`.
  client:
    <<: *container
    profiles: [client]
    command: [--help]
    healthcheck: {disable: true}
    environment:
      FEDBANDIT_TOKEN_FILE: /tokens/client/token
    volumes: [client-token:/tokens/client:ro]

volumes:
  coordinator:
  node1:
  node2:
  node3:
  join-token:
  client-token:
