name: rules
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache-dependency-path: .github/workflows/rules.yaml
    # Use the version that wrote kustomize/: another may write it differently.
    - run: go install github.com/inflightops/inflightops/cmd/ifoctl@IFOCTL_VERSION
    - run: ifoctl test --output github
    - run: ifoctl build --check
