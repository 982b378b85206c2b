#!/usr/bin/env bash
# Outputs the cache key for a build of this checkout, or nothing if crawlite is on the PATH already.
set -euo pipefail

if command -v crawlite >/dev/null; then
    exit
fi
# A ref such as `main` moves, so the key has a hash of the sources, which hashFiles() cannot see
# from here. os-release is in it because a binary may not run in another container or distribution.
cd "$GITHUB_ACTION_PATH"
inputs=(Cargo.toml Cargo.lock build.rs migrations src)
[ ! -f /etc/os-release ] || inputs+=(/etc/os-release)
sum=$(command -v sha256sum || command -v shasum)
hash=$(find -L "${inputs[@]}" -type f -exec "$sum" {} + | LC_ALL=C sort | "$sum")
echo "key=crawlite-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-other}-${hash%% *}" >>"$GITHUB_OUTPUT"
