# One node at a remote site. See docs/deployment.md.
#
# It serves from its first start, and joins once /data/join-token is there and the coordinator
# answers. Its client and admin tokens are its own, generated in /data.

services:
  node:
    image: ${FEDBANDIT_IMAGE:-fedbandit}
    command: [node]
    environment:
      FEDBANDIT_NAME: ${SITE:?set SITE to the name of this node}
      FEDBANDIT_COORDINATOR: ${COORDINATOR:?set COORDINATOR to the host and port to join}
      FEDBANDIT_JOIN_TOKEN_FILE: /data/join-token
      FEDBANDIT_TOKEN_FILE: /data/admin-token  # For commands run with `docker compose exec`.
    ports:
      - ${NODE_LISTEN:-127.0.0.1:7401}:7400
      - ${NODE_HTTP:-127.0.0.1:7481}:7480
    volumes: [node:/data]
    restart: unless-stopped
    stop_grace_period: 30s
    logging: {driver: local}  # Rotates, unlike the default.
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  node:
