TOOLS := bin/tools
GATEWAY := proto/umpire/v1/gateway

# The property tests' seed, and how many inputs each tries.
SEED ?= 1
CHECKS ?= 500
# Go's test cache does not see those two, so other values must not use it.
NOCACHE = $(if $(filter-out 1/500,$(SEED)/$(CHECKS)),-count 1)

PACKAGES ?= ./...

# More flags for go test. CI passes -race, which needs a C compiler.
TESTFLAGS ?=

# umpire runs no kustomize plugin. With cgo, the code to load one makes the binary a quarter larger.
TAGS := kustomize_disable_go_plugin_support

FUZZTIME ?= 15s

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
ARCH ?= $(shell go env GOARCH)
DIST ?= dist
RELEASE = go run -C tools/release . -root "$(CURDIR)" -out "$(abspath $(DIST))" -version "$(VERSION)"
COMPAT = go run -C tools/compat . -root "$(CURDIR)" -baseline "$(CURDIR)/api/go.txt"
PUBLIC := ./client/... ./proto/... ./server ./service/...

.PHONY: build run test controller-demo e2e soak bench fuzz dist image compat baseline generate lint verify clean

build: ## Build bin/umpire and bin/umpire-scheduler
	go build -tags $(TAGS) -o bin/ ./cmd/umpire ./cmd/umpire-scheduler

run: build ## Serve on 127.0.0.1:7600 (gRPC) and :7601 (HTTP)
	bin/umpire serve

test: ## Run the tests that need only Go
	RAPID_SEED=$(SEED) RAPID_CHECKS=$(CHECKS) go test $(NOCACHE) $(TESTFLAGS) $(PACKAGES)

controller-demo: ## Run the example controller on three local API servers; needs KUBEBUILDER_ASSETS
	go run ./examples/controller/demo

e2e: ## Run the tests that need other programs; see .ci/install
	go test $(TESTFLAGS) -tags e2e -count 1 -timeout 20m ./test/e2e/...
	go test -C tools/release .
	go test -C tools/compat .

soak: ## Overload servers for 8 minutes
	go test -tags e2e,soak -timeout 20m -v ./test/e2e/soak

bench: ## Measure speed and memory
	go run ./test/bench/run

# Shrinking each new input would take nearly all of a short run, so it gets few tries.
fuzz: ## Run each fuzz test for FUZZTIME
	grep -r --include '*fuzz_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x "$${file%/*}" || exit; done

dist: ## Write an archive for each of PLATFORMS, and their checksums, to dist/
	$(RELEASE) $(PLATFORMS)

image: ## Write a container image for each of ARCH to dist/, with no Docker
	$(RELEASE) -image $(addprefix linux/,$(ARCH))

compat: $(TOOLS)/.buf ## Fail if the protos or the Go API break what api/ promises
	$(TOOLS)/buf breaking --against api/proto.binpb
	$(COMPAT) $(PUBLIC)

baseline: $(TOOLS)/.buf ## Make today's API the promise
	$(TOOLS)/buf build --exclude-source-info -o api/proto.binpb
	$(COMPAT) -write $(PUBLIC)
	sed -n 's/^| `\([A-Z_]*\)` |.*/\1/p' docs/codes.md | LC_ALL=C sort -u > api/codes.txt

generate: $(TOOLS)/.buf $(TOOLS)/.gen ## Regenerate code from proto/
	$(TOOLS)/buf generate
	@# The gateway's plugin names its package after the messages', even when it stands apart.
	for f in $(GATEWAY)/*.gw.go; do sed -e 's/^package umpirev1/package gateway/' -e '/^\/\*$$/,/^\*\/$$/d' $$f | gofmt > $$f.new && mv $$f.new $$f; done
	go run -C tools/openapi . < $(GATEWAY)/umpire.swagger.json > $(GATEWAY)/umpire.openapi.json

lint: $(TOOLS)/.buf $(TOOLS)/.lint ## Type-check and lint all code and protos
	go vet -tags e2e,soak ./...
	$(TOOLS)/golangci-lint run
	for module in tools/compat tools/openapi tools/release; do \
		(cd $$module && go vet ./... && "$(abspath $(TOOLS))/golangci-lint" run --config "$(CURDIR)/.golangci.yaml") || exit; done
	$(TOOLS)/buf lint
	$(TOOLS)/buf format --diff --exit-code

verify: lint generate ## Lint, and fail if generated code or go.mod has drifted
	go mod tidy -diff
	@test -z "$$(git status --porcelain proto)" || { git status --short proto; echo "generated code has drifted: commit what make generate writes"; exit 1; }

clean:
	rm -rf bin dist

# Each folder of tools/ is a module that pins its programs, so that their dependencies stay out of go.mod.
$(TOOLS)/.%: tools/%/go.mod tools/%/go.sum
	go build -C tools/$* -o $(CURDIR)/$(TOOLS)/ tool
	@touch $@
