#!/usr/bin/env bash
# Runs `crawlite check` on SOURCE with ARGS, neither of which is ever run as shell code.
set -euo pipefail

# xargs splits at spaces and honours quotes, but expands nothing. It is given the word `check` too,
# since on macOS it does nothing with an empty input.
words="$RUNNER_TEMP/crawlite-arguments"
continuation=$'\\\n'
if ! printf 'check %s\n' "${ARGS//"$continuation"/ }" | xargs printf '%s\0' >"$words"; then
    echo "::error::The input args cannot be split into words; close its quotes."
    exit 2
fi

arguments=()
format=github
while IFS= read -r -d '' word; do
    arguments+=("$word")
    case "$word" in -f* | --format | --format=* | -o* | --output | --output=*) format= ;; esac
done <"$words"
exec crawlite "${arguments[@]}" ${format:+--format "$format"} ${SOURCE:+-- "$SOURCE"}
