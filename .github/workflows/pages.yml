name: Test and publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: rustup toolchain install
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cargo/registry
            target
          key: site-${{ hashFiles('Cargo.lock', 'rust-toolchain.toml') }}
      - run: cargo xtask test
      - run: cargo xtask zip
      - id: pages
        uses: actions/configure-pages@v6
      - name: Keep the assets of the published build, which open tabs and embeds still request
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          if curl --fail --silent --location --output "$RUNNER_TEMP/published.zip" "$SITE_URL/holdout-site.zip"; then
            unzip -nq "$RUNNER_TEMP/published.zip" 'assets-*' -d dist
          fi
      - run: cp target/holdout-site.zip dist/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
