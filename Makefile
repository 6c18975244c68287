PREFIX ?= /usr/local
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
VERSION ?= $(shell scripts/version)
ONLY ?= .

sources := go.mod go.sum $(shell find cmd fs sync cache -type f ! -name '*_test.go' ! -path '*/testdata/*')

.PHONY: demo agents test test-install soak bench lint install uninstall dist clean

# A real target, so that `make && sudo make install` compiles nothing as root.
bin/ohmem: $(sources)
	scripts/build $(VERSION) $@
	@touch $@

demo: bin/ohmem
	@scripts/install-fuse
	@PATH="$$PWD/bin:$$PATH" scripts/demo

# The real agents, for integration/agents. Go does not look inside a folder whose name starts with a dot.
agents:
	mkdir -p .tools/agents
	cp integration/agents/package.json integration/agents/package-lock.json .tools/agents
	cd .tools/agents && npm ci --ignore-scripts --no-audit --no-fund

test:
	@scripts/install-fuse || echo 'The tests that mount will be skipped.'
	go test $(TESTFLAGS) $$(go list ./... | grep -v /integration/install)

# Apart from the rest because it builds a release, and from the last commit.
test-install:
	go test -count 1 ./integration/install

soak:
	$(MAKE) test TESTFLAGS='-race -timeout 0'
	OHMEM_SEEDS=200000 go test -timeout 0 ./sync/internal/sim
	OHMEM_KILLS=500 OHMEM_SAVES=100000 go test -timeout 0 ./integration/faults
	OHMEM_LINES=15 go test -timeout 0 -count 5 ./integration -run Crowd
	OHMEM_LINES=15 OHMEM_BUSY=20 go test -timeout 0 -count 3 ./integration -run Crowd
	OHMEM_STEPS=2000 go test -timeout 0 ./integration -run OrdinaryDay

bench: bin/ohmem
	OHMEM_BINARY="$$PWD/bin/ohmem" go test -timeout 0 -benchtime 1x -bench '$(value ONLY)' -run '^$$' ./integration/bench

# golangci-lint caches its findings with absolute paths. With a cache that checkouts share, it looks
# for //nolint comments in another checkout's files, and reports the lines if that one is gone.
lint:
	go vet ./...
	GOOS=darwin go vet ./...
	GOLANGCI_LINT_CACHE="$$PWD/.lint-cache" golangci-lint run

install: bin/ohmem
	scripts/lay-out bin/ohmem $(DESTDIR)$(PREFIX)

uninstall:
	cd $(DESTDIR)$(PREFIX) && rm -f bin/ohmem share/man/man1/ohmem.1 share/bash-completion/completions/ohmem \
		share/zsh/site-functions/_ohmem share/fish/vendor_completions.d/ohmem.fish

dist:
	scripts/dist $(VERSION) $(DIST) $(PLATFORMS)

clean:
	rm -rf bin dist .lint-cache
