#!/usr/bin/env bash
# Runs `crawlite check` on SOURCE with ARGS, neither of which is ever run as shell code.
set -euo pipefail

# xargs splits at spaces and honours quotes, but expands nothing.
words="$RUNNER_TEMP/crawlite-arguments"
printf '%s\n' "$ARGS" | xargs printf '%s\0' check --format github >"$words"
arguments=()
while IFS= read -r -d '' word; do
    arguments+=("$word")
done <"$words"
exec crawlite "${arguments[@]}" ${SOURCE:+-- "$SOURCE"}
