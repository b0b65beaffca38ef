# A coordinator, and one node on each machine of a Docker Swarm. See docs/deployment.md.
version: "3.8"

x-server: &server
  image: ${FEDBANDIT_IMAGE:-fedbandit}
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  logging: {driver: local}  # Rotates, unlike the default.
  secrets:
    - {source: fedbandit-join-token, uid: "10001", mode: 0400}
    - {source: fedbandit-client-token, uid: "10001", mode: 0400}
    - {source: fedbandit-admin-token, uid: "10001", mode: 0400}
    - {source: fedbandit-tls-cert, uid: "10001", mode: 0400}
    - {source: fedbandit-tls-key, uid: "10001", mode: 0400}
  environment: &server-environment
    FEDBANDIT_JOIN_TOKEN_FILE: /run/secrets/fedbandit-join-token
    FEDBANDIT_CLIENT_TOKEN_FILE: /run/secrets/fedbandit-client-token
    FEDBANDIT_ADMIN_TOKEN_FILE: /run/secrets/fedbandit-admin-token
    # Swarm publishes on every interface, so nothing is served in the clear.
    FEDBANDIT_TLS_CERT: /run/secrets/fedbandit-tls-cert
    FEDBANDIT_TLS_KEY: /run/secrets/fedbandit-tls-key

# Ports bypass the routing mesh, because a reward must reach the node that made the decision.
services:
  coordinator:
    <<: *server
    command: [coordinator]
    ports:
      - {published: 7480, target: 7480, mode: host}
    volumes: [coordinator:/data]
    deploy:
      endpoint_mode: dnsrr  # There is one coordinator, so nodes reach it without a load balancer.
      placement:
        # A volume belongs to one machine, so the coordinator must not move.
        constraints: [node.labels.fedbandit == coordinator]

  node:
    <<: *server
    command: [node]
    environment:
      <<: *server-environment
      FEDBANDIT_NAME: "{{.Node.Hostname}}"
      FEDBANDIT_COORDINATOR: coordinator:7400
    ports:
      - {published: 7401, target: 7400, mode: host}
      - {published: 7481, target: 7480, mode: host}
    volumes: [node:/data]
    deploy:
      mode: global

secrets:
  fedbandit-join-token: {external: true}
  fedbandit-client-token: {external: true}
  fedbandit-admin-token: {external: true}
  fedbandit-tls-cert: {external: true}
  fedbandit-tls-key: {external: true}

volumes:
  coordinator:
  node:
