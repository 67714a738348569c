#!/usr/bin/env bash
# Runs the program given as $1: its ready line, its metrics, and its exit statuses.
set -euo pipefail

htnd=("$1" --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --http 127.0.0.1:0 --store :memory:)

for signal in TERM INT; do
  exec {output}< <(exec "${htnd[@]}" --cache-size 1MB)
  pid=$!
  trap 'kill "$pid"' EXIT
  read -r -u "$output" ready
  [[ $ready =~ ^htnd\ ready\ grpc=127\.0\.0\.1:[1-9][0-9]*\ metrics=(127\.0\.0\.1:[1-9][0-9]*)\ http=127 ]]
  page=$(curl --silent --fail --noproxy '*' "${BASH_REMATCH[1]}/metrics")
  grep --quiet '^htn_domains 0$' <<<"$page"
  kill "-$signal" "$pid"
  trap - EXIT
  wait "$pid"
done

for flags in '--threads 0' '--max-versions 0' '--max-batch -1' '--cache-size much' '--unknown'; do
  read -r -a words <<<"$flags"
  status=0
  message=$(timeout 10 "${htnd[@]}" "${words[@]}" 2>&1) || status=$?
  [[ $status == 2 && $message == *"${words[0]}"* ]] || { echo "$flags: $message"; exit 1; }
done
