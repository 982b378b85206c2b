#!/usr/bin/env bash
# Puts crawlite on the job's PATH: the binary that the cache restored, or else that of the release
# TAG, or else a build of this checkout.
set -euo pipefail

root="$RUNNER_TEMP/crawlite"
archive="crawlite-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
mkdir -p "$root/bin"
cd "$root"
if [ -x bin/crawlite ]; then
    echo "An earlier job built this version."
elif [ -n "$TAG" ] && gh release download "$TAG" --repo "$REPOSITORY" --pattern "$archive"; then
    tar -xzf "$archive" -C bin
else
    echo "No release has $archive for this version, so it is built, which takes minutes."
    env -u GH_TOKEN cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
    echo built=true >>"$GITHUB_OUTPUT"
fi
echo "$root/bin" >>"$GITHUB_PATH"
