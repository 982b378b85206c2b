#!/usr/bin/env bash
# Puts crawlite on the job's PATH: the binary of the release TAG, or else a build of this checkout.
set -euo pipefail

if command -v crawlite >/dev/null; then
    exit
fi
root="$RUNNER_TEMP/crawlite"
archive="crawlite-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
mkdir -p "$root/bin"
cd "$root"
if [ -n "$TAG" ] && gh release download "$TAG" --repo "$REPOSITORY" --pattern "$archive"; then
    tar -xzf "$archive" -C bin
else
    echo "No release has $archive for this version, so it is built, which takes minutes."
    env -u GH_TOKEN cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
