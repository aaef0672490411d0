.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
SHELL := bash -o pipefail

ifndef VERSION
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
endif
IMG            ?= inflightops:$(VERSION)
PLATFORMS      ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
IMAGE_DIR      ?= bin/image
OVERLAY        ?= kustomize/overlays/all
INSTALL_DIR    ?= $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)
CONTAINER_TOOL ?= docker
KUBECTL        ?= kubectl
KIND_CLUSTER   ?= inflightops-e2e

LDFLAGS := -s -w -X github.com/inflightops/inflightops/internal/version.release=$(VERSION)

# Tools are pinned here, and stay out of go.mod. A new version is a new path, so make installs it.
APIDIFF_VERSION        := v0.0.0-20260410095643-746e56fc9e2f
CONTROLLER_GEN_VERSION := v0.21.0
GOLANGCI_LINT_VERSION  := 2.12.2
KIND_VERSION           := v0.33.0
TOOLS          := $(CURDIR)/bin/tools
APIDIFF        ?= $(TOOLS)/apidiff-$(APIDIFF_VERSION)/apidiff
CONTROLLER_GEN ?= $(TOOLS)/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
GOLANGCI_LINT  ?= $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
KIND           ?= go run sigs.k8s.io/kind@$(KIND_VERSION)

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z0-9-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Use

.PHONY: build demo install-plugin
build: ## Build bin/ifoctl, bin/manager and bin/kubectl-ifo
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: ## Track operations on a real, throw-away API server; KEEP=1 leaves it up
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/... ./test/demo
	bin/demo $(if $(filter-out 0,$(KEEP)),-keep)

install-plugin: ## Install `kubectl ifo` and its completion into INSTALL_DIR (Go's bin folder)
	go build -ldflags '$(LDFLAGS)' -o '$(INSTALL_DIR)/' ./cmd/kubectl-ifo
	ln -sf kubectl-ifo '$(INSTALL_DIR)/kubectl_complete-ifo'

##@ Develop

.PHONY: test test-long test-binaries apidiff lint crds generate manifests verify bench
# Cluster tests mostly wait, so more of them run at once than there are cores. The race detector makes each need more CPU.
RACE_FLAG := $(if $(filter-out 0,$(RACE)),-race)
PARALLEL  ?= $(if $(RACE_FLAG),4,6)
test test-long test-binaries: export IFO_TEST_BINARIES := $(CURDIR)/bin/test$(RACE_FLAG)

test: test-binaries ## Run every test; RACE=1 adds the race detector
	IFO_TEST_CLUSTERS=$(PARALLEL) hack/test.sh $(RACE_FLAG) -timeout 60m $(TESTFLAGS)

test-long: test-binaries ## Run the full version of the tests that have one; TESTFLAGS='-run Name' picks one
	hack/test-long.sh $(RACE_FLAG) -p 1 -parallel 2 -count 1 -timeout 3h -v $(TESTFLAGS)

# This also compiles most of what the tests import, on every core.
test-binaries:
	go build $(RACE_FLAG) -buildvcs=false -ldflags '-s -w' -o '$(IFO_TEST_BINARIES)/' ./cmd/...

apidiff: $(APIDIFF) ## Fail if the exported Go API breaks that of the last release
	hack/apidiff.sh '$(APIDIFF)'

# A cached finding holds the path of the checkout that made it, so checkouts cannot share golangci-lint's cache.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache
lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint
	go vet ./...
	$(GOLANGCI_LINT) run

# The API reference and the overlays are both made from the CRDs.
crds: $(CONTROLLER_GEN)
	$(CONTROLLER_GEN) crd paths=./api/... output:crd:dir=kustomize/crd

generate: crds ## Write the deep-copy functions, JSON Schemas and generated docs
	$(CONTROLLER_GEN) object paths=./api/...
	go generate ./...

manifests: crds ## Write the CRDs, compile rules/ into kustomize/packs and kustomize/overlays, and update the charts
	go run ./cmd/ifoctl build
	go run ./compiler/tools/chartgen

verify: ## Fail if go.mod or a generated file is out of date
	go mod tidy -diff
	go run ./cmd/ifoctl build --check
	hack/unchanged.sh $(MAKE) generate manifests

bench: ## Measure the operator beside a plain informer (Linux); BENCHFLAGS='-fleet 10000,50000'
	go build -o bin/ ./test/bench
	bin/bench $(BENCHFLAGS)

##@ Ship

.PHONY: dist image push docker-build deploy undeploy container-engine
dist: ## Write archives for PLATFORMS, install.yaml, packs.yaml, the charts and checksums into dist/
	rm -rf dist
	go run ./hack/dist -version '$(VERSION)' -image '$(IMG)' -ldflags '$(LDFLAGS)' -output dist $(PLATFORMS)

BUILD_IMAGE = go run ./hack/image -version '$(VERSION)' -ldflags '$(LDFLAGS)' -output '$(IMAGE_DIR)'

image: ## Build the manager's image for the Linux PLATFORMS into IMAGE_DIR, with no container engine
	$(BUILD_IMAGE) $(filter linux/%,$(PLATFORMS))

push: ## Build that image, and push it to IMG with Docker's credentials
	$(BUILD_IMAGE) -push '$(IMG)' $(filter linux/%,$(PLATFORMS))

docker-build: container-engine ## Build the manager's image, IMG, with a container engine
	$(CONTAINER_TOOL) build --build-arg VERSION='$(VERSION)' --build-arg LDFLAGS='$(LDFLAGS)' --tag '$(IMG)' .

# A new CRD's conditions are null until its names are accepted, and a wait for a condition fails on that.
deploy: ## Install OVERLAY, running IMG, in kubectl's current cluster
	$(KUBECTL) apply --server-side -k kustomize/crd
	$(KUBECTL) wait --for='jsonpath={.status.acceptedNames.singular}' -f <($(KUBECTL) kustomize kustomize/crd)
	$(KUBECTL) wait --for=condition=Established -f <($(KUBECTL) kustomize kustomize/crd)
	$(KUBECTL) kustomize '$(OVERLAY)' | sed 's|image: inflightops:latest$$|image: $(IMG)|' | $(KUBECTL) apply --server-side --force-conflicts -f -

# The eviction gate's webhook goes first: with no manager behind it, one that fails closed would refuse every eviction.
undeploy: ## Remove OVERLAY from kubectl's current cluster, with every ruleset, operation and taint of ours
	$(KUBECTL) kustomize '$(OVERLAY)' | awk -f hack/without-rulesets.awk | $(KUBECTL) delete --ignore-not-found -f - --selector app.kubernetes.io/component=eviction-webhook
	$(KUBECTL) kustomize '$(OVERLAY)' | awk -f hack/without-rulesets.awk | $(KUBECTL) delete --ignore-not-found -f -
	$(KUBECTL) get nodes -o go-template='{{range $$n := .items}}{{range .spec.taints}}{{if eq .key "ifo.kubevirt.io/maintenance"}}{{println $$n.metadata.name}}{{end}}{{end}}{{end}}' | \
	  xargs -I NODE $(KUBECTL) taint node NODE ifo.kubevirt.io/maintenance-

container-engine:
	@$(CONTAINER_TOOL) info >/dev/null 2>&1 || { \
	  echo "This needs a running container engine, and '$(CONTAINER_TOOL) info' failed. Start one, or set CONTAINER_TOOL=podman." >&2; \
	  echo "'make test' and 'make demo' need none." >&2; exit 1; }

##@ Test on kind

.PHONY: setup-test-e2e test-e2e cleanup-test-e2e
# The cluster has a kubeconfig of its own, so that nothing here can reach the one you work with.
KIND_KUBECONFIG := $(CURDIR)/bin/$(KIND_CLUSTER).kubeconfig
KIND_KUBECTL    := $(KUBECTL) --kubeconfig $(KIND_KUBECONFIG)
RUN_KIND        := KUBECONFIG=$(KIND_KUBECONFIG) KIND_EXPERIMENTAL_PROVIDER=$(CONTAINER_TOOL) $(KIND)

setup-test-e2e: docker-build ## Make a kind cluster, and deploy the image to it
	mkdir -p bin
	$(RUN_KIND) export kubeconfig --name $(KIND_CLUSTER) 2>/dev/null || $(RUN_KIND) create cluster --name $(KIND_CLUSTER) --wait 5m
	$(RUN_KIND) load docker-image --name $(KIND_CLUSTER) '$(IMG)'
	$(MAKE) deploy KUBECTL='$(KIND_KUBECTL)'
	$(KIND_KUBECTL) -n ifo-system set env deployment/ifo-manager DEBOUNCE_THRESHOLD=1s
	$(KIND_KUBECTL) -n ifo-system rollout restart deployment/ifo-manager
	$(KIND_KUBECTL) -n ifo-system rollout status deployment/ifo-manager --timeout 5m

test-e2e: setup-test-e2e ## Run test/e2e on the kind cluster; tests that must own the control plane skip
	IFO_E2E_KUBECONFIG=$(KIND_KUBECONFIG) go test -count 1 -timeout 30m $(TESTFLAGS) ./test/e2e

cleanup-test-e2e: container-engine ## Delete the kind cluster
	$(RUN_KIND) delete cluster --name $(KIND_CLUSTER)

$(TOOLS)/apidiff-%/apidiff:
	GOBIN='$(@D)' go install golang.org/x/exp/cmd/apidiff@$*

$(TOOLS)/controller-gen-%/controller-gen:
	GOBIN='$(@D)' go install sigs.k8s.io/controller-tools/cmd/controller-gen@$*

# conda-forge's build saves minutes of compiling.
$(TOOLS)/golangci-lint-%/bin/golangci-lint:
	{ command -v micromamba && micromamba create --yes --quiet --prefix '$(TOOLS)/golangci-lint-$*' --override-channels --channel conda-forge golangci-lint=$*; } || \
	  GOBIN='$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
