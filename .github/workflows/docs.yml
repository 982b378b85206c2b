# Checks the links of this manual with the repository's own action.
name: Docs

on:
  pull_request:
    paths: ["**.md", action.yml, ".github/action/**"]

permissions:
  contents: read

jobs:
  links:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          source: .
          args: --read markdown
