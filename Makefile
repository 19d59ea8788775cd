# `make demo` and `make test` need only Go. The other targets say what they need.

MODULES  = $(dir $(shell git ls-files "*go.mod"))
DIST    ?= dist

# Property tests are repeatable; `make test RAPID_SEED=0` tries new inputs.
export RAPID_SEED ?= 1

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: build demo test test-race test-node test-python test-tutorials test-browser test-frameworks corpus fuzz bench lint generate cassettes dist clean

build:
	go build -o bin/ ./cmd/steptwo

demo: build
	go build -C examples -o ../bin/ ./weather
	@printf '\n# A correct agent on openai-go:\n'
	bin/steptwo run --tool get_weather -- bin/weather
	@printf '\n# The same agent, answering only the first of two calls:\n'
	bin/steptwo run --scenario parallel --tool get_weather -- bin/weather -bug; test $$? = 1

test:
	go test ./...
	go test -C examples ./...

# Needs a C compiler.
test-race:
	go test -race ./cassettes ./stub/... ./internal/engine ./harness ./internal/schema ./internal/server ./internal/proxy ./cmd/...

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --ignore-scripts && touch node_modules

.PHONY: packages
packages: build
	rm -rf bin/packages && go run ./internal/dist -local -out bin/packages

# Needs micromamba. LangChain has an environment of its own, since it wants another openai.
PYTHONS ?= bin/python
$(PYTHONS)/%: examples/python/%.txt
	micromamba create -q -y -p "$(abspath $@)" -c conda-forge -f $< && touch $@

test-python: export PATH := $(abspath $(PYTHONS))/sdks/bin:$(PATH)
test-python: $(PYTHONS)/sdks $(PYTHONS)/langchain packages
	for env in sdks langchain; do $(PYTHONS)/$$env/bin/pip install -q --no-index --force-reinstall bin/packages/*.whl || exit; done
	cd clients/python && ruff check --config pyproject.toml . ../../examples/python && mypy && pytest -q tests
	pytest -q examples/python --ignore examples/python/test_langchain.py
	$(PYTHONS)/langchain/bin/pytest -q examples/python/test_langchain.py
	STEPTWO_PYTHON=1 go test -C examples -count=1 -run PythonTutorial .

# Follows the Go and agent tutorials with their install commands. Needs Node 20.6, npm and the network.
test-tutorials:
	STEPTWO_INSTALL=1 go test -C examples -count=1 -run 'GoTutorial|AgentTutorial' .

# Needs Node 20 or later.
test-node: examples/node/node_modules clients/node/node_modules packages
	cd clients/node && npm run lint && STEPTWO_BINARY=$(CURDIR)/bin/steptwo npm test
	cd examples/node && npm install --no-save --no-audit --no-fund --offline ../../bin/packages/*.tgz && node --test
	STEPTWO_NODE=1 go test -count=1 -run Node ./internal/server
	STEPTWO_NODE=1 go test -C examples -count=1 -run Node .

# Needs chromium on PATH. STEPTWO_SCREENSHOTS=DIR saves each state, light, dark and narrow.
test-browser:
	STEPTWO_BROWSER=1 go test -count=1 -run Page ./internal/report

# Reproduces the table in docs/sdks.md. Needs Node.
test-frameworks: examples/frameworks/node/node_modules
	go test -C examples/frameworks ./...
	STEPTWO_FRAMEWORKS=1 go test -C examples -count=1 -timeout 30m -run Frameworks .

# Needs CORPUS, an archive of real traffic, and takes a SECOND: see CONTRIBUTING.md.
SECOND ?= $(dir $(CORPUS))second.tar.xz
corpus:
	@test -f "$(CORPUS)" || { echo 'usage: make corpus CORPUS=path/to/corpus.tar.xz [SECOND=path/to/second.tar.xz]' >&2; exit 2; }
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && tar -xJf "$(CORPUS)" -C "$$dir" && export STEPTWO_CORPUS="$$dir" && \
	if [ -f "$(SECOND)" ]; then mkdir "$$dir/second" && tar -xJf "$(SECOND)" -C "$$dir/second" && export STEPTWO_SECOND_CORPUS="$$dir/second"; \
	else echo 'skipped: the second set, which has no archive at $(SECOND)'; fi && \
	go test -count=1 -v ./internal/corpus && \
	go test -count=1 -run '^TestCorpus' $$(go list ./... | grep -v /internal/corpus) && \
	go test -C examples -count=1 -run '^TestCorpus' ./...

FUZZTIME ?= 2m
fuzz:
	set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$package; \
		done; \
	done

# Needs Linux and Node.
bench: build internal/bench/node_modules
	go run ./internal/bench

# Needs golangci-lint 2.
lint:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt: $$unformatted" >&2; exit 1; }
	set -e; for module in $(MODULES); do (cd $$module && go build -o /dev/null ./... && go vet ./... && golangci-lint run ./...); done

# Rewrites golden files, generated pages and the example cassettes.
generate:
	go test $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/ .*\/internal\/golden[] ]/ { print $$1 }') -update

cassettes:
	go test ./cassettes/examples -update

dist:
	go run ./internal/dist -out "$(DIST)" -version "$(VERSION)"

clean:
	rm -rf bin dist
