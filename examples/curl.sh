#!/bin/sh
# One decision and its reward. Usage: examples/curl.sh [HOST:PORT]
set -eu
model="http://${1:-127.0.0.1:7481}/v1/models/default"
id="visit-$(date +%s)-$$"

curl --silent --show-error --fail-with-body "$model/decide" --json '{
  "id": "'"$id"'",
  "context": {"hour": 9, "device": "phone"},
  "actions": ["news", "sport"]
}'
echo

curl --silent --show-error --fail-with-body "$model/reward" --json '{"id": "'"$id"'", "reward": 1}'
echo
