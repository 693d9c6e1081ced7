export CGO_ENABLED := 0
# The linter's cache holds paths, so two checkouts cannot share one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
# Several tests build the program and run it, so Go's cache cannot tell when their results are out of date.
# The lint target runs go vet.
TEST := go test -count=1 -vet=off
# go vet compiles all imports for another system only to learn their types, which is quicker without optimising.
TYPES_ONLY := -gcflags='all=-N -l -dwarf=false'

TAGS := eval,wine,vscode,wayland,opencode
LINTER := .tools/golangci-lint
ACTIONLINT := .tools/actionlint
GORELEASER := .tools/goreleaser
CODE_SERVER := .tools/code-server/bin/code-server
OPENCODE := .tools/opencode/node_modules/opencode-ai/package.json
MODULES := node_modules/.package-lock.json
EXTENSION_MODULES := extension/$(MODULES)
PACKAGER := extension/packager/$(MODULES)
E2E := ./internal/testing/e2e
PAGE_DIR := internal/testing/standin/page
PAGE := $(PAGE_DIR)/dist/workbench.js

# The tests and benchmarks share the processor badly, and two apt-get calls cannot overlap.
.NOTPARALLEL:
.DELETE_ON_ERROR:
.PHONY: release test-install test-acp
.PHONY: extension lint-extension unit-extension test-extension
.PHONY: soak soak-sabotage commits
.PHONY: help build install demo test lint record-api bench fuzz eval test-looks test-vscode test-windows test-wayland clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/autocursor
	go build -o bin/ ./cmd/autocursor

install: ## Install autocursor into Go's bin folder
	go install ./cmd/autocursor

demo: need-demo $(PAGE) build ## Watch a run on a stand-in for Cursor, with no key
	go build -o bin/ ./internal/testing/cmd/demo
	@bin/demo $(ARGS)

# The longest packages start first. They mostly wait, so four at a time fit two cores.
# The end-to-end tests of one process share a display, so about half of them get a process of their own.
# The linters get what the tests leave of the processor.
test: need-test $(PAGE) $(LINTER) $(ACTIONLINT) unit-extension ## Run all tests and the linters
	nice -n 19 $(MAKE) lint >.tools/lint.log 2>&1 & linting=$$!; \
	$(TEST) -timeout 30m -run '^Test[A-C]' $(E2E) & first=$$!; \
	$(TEST) -timeout 30m -skip '^Test[A-C]' $(E2E) & second=$$!; \
	$(TEST) -timeout 30m -p 2 ./internal/channel/screen $$(go list ./... | grep -v '/e2e$$'); failed=$$?; \
	for job in $$first $$second $$linting; do wait $$job || failed=1; done; cat .tools/lint.log; exit $$failed

lint: $(PAGE) $(LINTER) $(ACTIONLINT) lint-extension ## Check the Go, JavaScript and TypeScript code and the workflows
	$(ACTIONLINT)
	$(LINTER) run --allow-parallel-runners --build-tags $(TAGS) ./...
	GOOS=linux go vet -tags $(TAGS) ./...
	GOOS=windows go vet $(TYPES_ONLY) -tags $(TAGS) ./...
	GOOS=darwin go vet $(TYPES_ONLY) -tags $(TAGS) ./...
	npm run --silent lint

record-api: ## Add what is new to the record of flags, fields and routes that may never change
	RECORD_API=1 $(TEST) -run '^TestRecordOf' ./internal/testing/compat ./cmd/autocursor

bench: need-test $(PAGE) ## Measure speed, processor use and memory
	go test -p 1 -run '^$$' -bench . $$(go list ./... | grep -v /internal/testing/e2e)
	go test -run '^$$' -bench . -benchtime 1x -timeout 2h $(E2E)

soak: need-demo $(PAGE) ## Drive 500 rounds with faults on each of screen and CDP, and count what goes wrong
	go run ./internal/testing/cmd/soak $(ARGS)

soak-sabotage: need-demo $(PAGE) ## Break the program on purpose, to show that each of the soak's counters can fire
	go run ./internal/testing/cmd/soak --sabotage $(ARGS)

commits: ## Replay the last N commits of the repository REPO as an agent's work, and count those that are called done
	go run ./internal/testing/cmd/commits -repo "$(REPO)" -n $(or $(N),25) $(ARGS)

fuzz: $(PAGE) ## Fuzz every parser, for 20s each or FUZZTIME
	scripts/fuzz $(FUZZTIME)

eval: need-eval ## Score the screen reader on real screenshots, and on the folders in SCREENS
	go test -tags eval -run TestEval -v -timeout 1h ./vision

test-looks: need-test $(PAGE) ## Make whole runs by screen on every skin of the stand-in
	$(TEST) -run TestE2_ -v -timeout 1h $(E2E) -all-looks

# code-server's folder comes last in PATH because it has its own node and openssl.
test-vscode: need-vscode $(PAGE) $(CODE_SERVER) ## Run a check in the terminal of real VS Code
	PATH="$$PATH:$(CURDIR)/$(dir $(CODE_SERVER))" $(TEST) -tags vscode -run VSCode ./internal/channel/screen

test-acp: $(PAGE) $(OPENCODE) ## Make a whole run with opencode, a real ACP agent, on a scripted model
	PATH="$(CURDIR)/.tools/opencode/node_modules/opencode-linux-$$(node -p process.arch)/bin:$$PATH" \
		$(TEST) -tags opencode -run Opencode -timeout 120s $(E2E)

test-wayland: need-wayland $(PAGE) ## Test the desktop and a whole run on headless sway
	$(TEST) -tags wayland -run Wayland -timeout 150s ./internal/platform/desktop/wayland

test-windows: need-windows $(PAGE) ## Test the Windows build, and a whole run by it, under Wine
	scripts/with-wine scripts/test-windows

extension: extension/dist $(PACKAGER) ## Package the editor extension as bin/autocursor.vsix
	mkdir -p bin
	cp LICENSE extension/
	cd extension && packager/node_modules/.bin/vsce package --no-dependencies --out ../bin/autocursor.vsix

# code-server runs extensions only under its own node.
test-extension: need-demo $(PAGE) $(CODE_SERVER) build extension ## Try the packaged extension in real VS Code
	go build -o bin/ ./internal/testing/cmd/standin
	PATH="$(abspath $(dir $(CODE_SERVER))):$$PATH" node --test --test-reporter=tap extension/dist/test/editor/editor.test.js

lint-extension: extension/dist
	npm run --silent --prefix extension lint

unit-extension: extension/dist
	npm run --silent --prefix extension test

release: $(GORELEASER) ## Build archives and packages for all systems into dist/; publish nothing
	COMMIT=$$(git rev-parse --short HEAD) $(GORELEASER) release --snapshot --clean --parallelism 1

test-install: need-test $(PAGE) $(GORELEASER) ## Install from the .deb and with go install, and use each
	scripts/test-install

clean: ## Remove what was built or fetched, and keep the logs of runs
	rm -rf bin dist .tools node_modules $(PAGE_DIR)/dist/*
	rm -rf extension/dist extension/LICENSE extension/node_modules extension/packager/node_modules

need-%:
	@scripts/need $*

$(MODULES): package.json package-lock.json | need-page
	npm ci --no-audit --no-fund

$(EXTENSION_MODULES): extension/package-lock.json | need-page
	cd extension && npm ci --no-audit --no-fund

$(PACKAGER): extension/packager/package-lock.json | need-page
	cd extension/packager && npm ci --no-audit --no-fund --ignore-scripts

# Compiling checks the types too.
extension/dist: $(EXTENSION_MODULES) extension/tsconfig.json $(wildcard extension/src/*.ts extension/test/*.ts extension/test/*/*.ts)
	rm -rf $@
	npm run --silent --prefix extension build

# The stand-in embeds its page, so this comes before any Go code that imports it.
$(PAGE): $(MODULES) $(wildcard $(PAGE_DIR)/*.js $(PAGE_DIR)/*.html $(PAGE_DIR)/style/*)
	npm run --silent build
	@touch $@

# Its install script would start it in the user's home folder.
$(OPENCODE): | need-page
	npm install --prefix .tools/opencode --ignore-scripts --no-audit --no-fund opencode-ai@1.19.5

$(LINTER):
	@scripts/install-linter

$(ACTIONLINT) $(GORELEASER):
	@scripts/install-tool $(@F)

$(CODE_SERVER):
	@command -v micromamba >/dev/null || { echo "This test gets code-server with micromamba. Install that, then try again." >&2; exit 1; }
	@echo "Installing code-server, which is VS Code in a browser, from conda-forge into .tools/."
	micromamba create -q -y -p "$(CURDIR)/.tools/code-server" --override-channels -c conda-forge code-server=4.114.0
