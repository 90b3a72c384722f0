# npm's trusted publishers know this workflow by its file name, and take only GitHub's own runners.
name: Release

on:
  push:
    branches: [main]

concurrency: release

permissions:
  contents: read

jobs:
  # Apart from the release, so that nothing that the checks install can ask for a publishing token.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: .ci/run

  release:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      pull-requests: write
      # npm trades this identity for a token that lasts one publish, and signs the provenance with it.
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # Trusted publishing needs npm 11.5.1 or later, which the latest Node 24 brings.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          check-latest: true
      - run: node tooling/scripts/install.mjs
      # npm refuses a package that does not name the repository that built it.
      - if: hashFiles('.changeset/*.md') == ''
        run: npm pkg set --workspaces repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - uses: changesets/action@v1
        with:
          version: npm run release:version
          publish: ${{ vars.PUBLISH_TO_NPM == 'true' && 'npm run release:publish' || '' }}
          title: Version the packages
          commit: Version the packages
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
