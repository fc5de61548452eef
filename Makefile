TOOLS := bin/tools
GATEWAY := proto/umpire/v1/gateway

# The property tests' seed, and how many inputs each tries.
SEED ?= 1
CHECKS ?= 500

.PHONY: build run test controller-demo e2e generate lint verify clean

build: ## Build bin/umpire
	go build -o bin/umpire ./cmd/umpire

run: build ## Serve on 127.0.0.1:7600 (gRPC) and :7601 (HTTP)
	bin/umpire serve

test: ## Run the tests that need only Go
	RAPID_SEED=$(SEED) RAPID_CHECKS=$(CHECKS) go test ./...

controller-demo: ## Run the example controller on three local API servers; needs KUBEBUILDER_ASSETS
	go run ./examples/controller/demo

e2e: ## Run the tests that need other programs; see .ci/install
	go test -tags e2e -count 1 ./test/e2e/...

generate: $(TOOLS)/.buf $(TOOLS)/.gen ## Regenerate code from proto/
	$(TOOLS)/buf generate
	@# The gateway's plugin names its package after the messages', even when it stands apart.
	for f in $(GATEWAY)/*.gw.go; do sed -e 's/^package umpirev1/package gateway/' -e '/^\/\*$$/,/^\*\/$$/d' $$f | gofmt > $$f.new && mv $$f.new $$f; done

lint: $(TOOLS)/.buf $(TOOLS)/.lint ## Type-check and lint all code and protos
	go vet -tags e2e ./...
	$(TOOLS)/golangci-lint run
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
