name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # debootstrap and the check mount /proc.
      options: --cap-add=SYS_ADMIN --security-opt=apparmor=unconfined
    timeout-minutes: 60
    steps:
      - name: Install what the actions need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git

      - uses: actions/checkout@v4

      - name: Build the wheel
        run: ./dev wheel

      - name: Check it in a bare root
        run: ./dev check-wheel

      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error

  # A maintainer reads the draft and publishes it.
  draft:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheel

      - name: Draft a release that holds the wheel
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.whl --repo "$GITHUB_REPOSITORY" --draft --verify-tag
