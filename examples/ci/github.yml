# For .github/workflows/. It takes Holdfast from a copy in the repository, such as a submodule at tools/holdfast.
name: Holdfast
on: pull_request
permissions:
  contents: read
jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./tools/holdfast
        with:
          time: 2m
