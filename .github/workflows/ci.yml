name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    env:
      CCACHE_MAXSIZE: 2G
      # Each run installs the compiler afresh, so its time stamp says nothing.
      CCACHE_COMPILERCHECK: content
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git zstd

      - uses: actions/checkout@v4

      - uses: actions/cache/restore@v4
        id: caches
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/pip
            ~/.cache/tc-rewrite/clang-tidy
          key: debian-12-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: debian-12-

      - name: Build, test and lint
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run

      # After a failure too, so that the fix does not compile everything again.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.caches.outcome == 'success' }}
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/pip
            ~/.cache/tc-rewrite/clang-tidy
          key: ${{ steps.caches.outputs.cache-primary-key }}
