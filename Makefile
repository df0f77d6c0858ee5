export CGO_ENABLED := 0

LINT ?= golangci-lint
GUEST := GOOS=wasip1 GOARCH=wasm
GUEST_PACKAGES := ./wasmhost/sdk/... ./wasmhost/builtin/...

.PHONY: build test lint wasm wasm-check bench testbed

# bin/belay
build: wasm
	go build -trimpath -o bin/belay ./cmd/belay

# All tests. Those that need a server skip until `make testbed` has installed it.
test: wasm
	go test -timeout 18m $(TESTFLAGS) ./...

lint:
	go vet ./...
	$(GUEST) go vet $(GUEST_PACKAGES)
	$(LINT) run

# Rebuilds each built-in module whose source has changed; MODULES=core narrows it.
wasm:
	@sh wasmhost/builtin/build.sh build $(MODULES)

# Fails if a committed module was built from other source.
wasm-check:
	@sh wasmhost/builtin/build.sh check $(MODULES)

# Times belay beside its peers; CASES=REGEXP narrows it.
bench: build
	go run ./testscripts/bench -belay bin/belay -cases '$(CASES)'

# Installs the servers that tests start; SERVERS=postgres narrows it.
testbed:
	@sh testscripts/testbed/install.sh $(SERVERS)
