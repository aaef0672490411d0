version: "2"

run:
  timeout: 30m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/inflightops/inflightops]

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - dupl
  - durationcheck
  - errname
  - errorlint
  - gocognit
  - gocritic
  - godox
  - intrange
  - makezero
  - misspell
  - modernize
  - nilerr
  - nilnesserr
  - nolintlint
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - usetesting
  - wastedassign

  settings:
    depguard:
      rules:
        api:
          list-mode: strict
          files: ["${base-path}/api/**", "!$test"]
          allow: [$gostd, k8s.io/apimachinery]
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/**", "${base-path}/cmd/manager/**", "${base-path}/internal/**"]
          deny:
          - {pkg: github.com/inflightops/inflightops/compiler, desc: the operator never imports the compiler}
        pure:
          list-mode: lax
          files: ["${base-path}/runtime/program/**", "${base-path}/runtime/lifecycle/**"]
          deny:
          - {pkg: k8s.io/client-go, desc: evaluation and the lifecycle need no cluster}
          - {pkg: sigs.k8s.io/controller-runtime, desc: evaluation and the lifecycle need no cluster}
        decisions:
          list-mode: lax
          files: ["${base-path}/internal/gate/**", "${base-path}/internal/placement/**", "${base-path}/internal/permit/**", "${base-path}/internal/discovery/kinds/**"]
          deny:
          - {pkg: k8s.io/client-go, desc: the caller reads the cluster and hands over what it found}
          - {pkg: k8s.io/cli-runtime, desc: the caller reads the cluster and hands over what it found}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the caller reads the cluster and hands over what it found}
          - {pkg: net/http, desc: the caller reads the cluster and hands over what it found}
          - {pkg: k8s.io/utils/clock, desc: a decision does not depend on the time}
        compiler:
          list-mode: lax
          files: ["${base-path}/compiler/**", "${base-path}/cmd/ifoctl/**"]
          allow:
          - github.com/inflightops/inflightops/runtime/program
          - github.com/inflightops/inflightops/runtime/lifecycle
          deny:
          - {pkg: github.com/inflightops/inflightops/runtime, desc: the compiler shares only the pure packages}
        plugin:
          list-mode: lax
          files: ["${base-path}/cmd/kubectl-ifo/**"]
          deny:
          - {pkg: github.com/inflightops/inflightops/compiler, desc: the plugin needs only the API}
          - {pkg: github.com/inflightops/inflightops/runtime, desc: the plugin needs only the API}
          - {pkg: github.com/inflightops/inflightops/internal/celenv, desc: the plugin needs only the API}
        real-cluster:
          list-mode: lax
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: use test/controlplane}
          - {pkg: k8s.io/client-go/kubernetes/fake, desc: use test/controlplane}
          - {pkg: k8s.io/client-go/dynamic/fake, desc: use test/controlplane}
    errcheck:
      exclude-functions:
      # Printing to a terminal or a buffer, and closing what was only read.
      - fmt.Fprint
      - fmt.Fprintf
      - fmt.Fprintln
      - (io.ReadCloser).Close
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
      - name: dot-imports
        arguments: [{allowedPackages: [github.com/onsi/gomega, github.com/onsi/gomega/gstruct]}]
      - name: early-return
      - name: use-any
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega, github.com/onsi/gomega/gstruct]

  exclusions:
    rules:
    - {path: _test\.go, linters: [dupl, gocognit]}
