# Python and the linters are for development only. They install themselves under TOOLS.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/polyview-dev
VENV := $(TOOLS)/venv
PEERS := $(TOOLS)/bench-peers
PYTHON := cd tools && ORT_DISABLE_TELEMETRY=1 $(VENV)/bin/python
LINTER_VERSION := v2.12.2
LINTER ?= $(TOOLS)/golangci-lint-$(LINTER_VERSION)/golangci-lint

# The checks run in other folders, so the path must not be relative.
ifdef POLYVIEW_DATA
override POLYVIEW_DATA := $(abspath $(POLYVIEW_DATA))
export POLYVIEW_DATA
endif

SAMPLE := corpus/sample
DEMO := demo-out
DEMO_ENCODER := distilbert/distilbert-base-multilingual-cased

STAMP := -ldflags "-X main.commit=$(shell git describe --always --dirty 2>/dev/null)"
PREFIX ?= $(HOME)/.local
PACKAGE := polyview-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build package dist install test test-browser test-provider test-cuda gpu-check test-arm demo parity bench lint

build:
	go build $(STAMP) -o bin/polyview ./cmd/polyview

# The executable, ONNX Runtime, and the licences of all that they contain.
package:
	rm -rf dist/$(PACKAGE)
	go build $(STAMP) -trimpath -o dist/$(PACKAGE)/polyview ./cmd/polyview
	dist/$(PACKAGE)/polyview setup --bundle dist/$(PACKAGE)
	cp -R README.md CHANGELOG.md docs $(SAMPLE) dist/$(PACKAGE)
	tools/licences.sh dist/$(PACKAGE)/licences

dist: package
	tar -czf dist/$(PACKAGE).tar.gz -C dist $(PACKAGE)

install: package
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/lib/polyview"
	tar -cf - -C dist/$(PACKAGE) . | tar -xf - -C "$(DESTDIR)$(PREFIX)/lib/polyview"
	ln -sf ../lib/polyview/polyview "$(DESTDIR)$(PREFIX)/bin/polyview"

test:
	go run ./cmd/polyview setup
	go test -timeout 20m ./...
	@go test -count=1 -v -run TestEverySetOfThisCPUIsTaken ./runtime/kernels | grep -o 'instruction sets tested.*'

# Needs chromium on the PATH, or a browser of its family in POLYVIEW_CHROMIUM.
test-browser:
	go test -count=1 -tags browser -run Browser ./eval/report ./orchestrator/serve

# The real CUDA provider over a stand-in for NVIDIA's libraries. It needs no GPU, and fetches 256 MB once.
test-provider:
	go test -count=1 -v -tags provider -run Provider ./orchestrator/training

# Needs a GPU, and fails without one.
test-cuda:
	go test -count=1 -v -tags cuda -run CUDA ./orchestrator/training

# One folder to carry to a machine with a GPU of that architecture and PyTorch, but no network.
GPU_ARCH ?= 90
gpu-check:
	rm -rf dist/gpu-check
	cd tools && python3 -m gpucheck.pack ../dist/gpu-check $(GPU_ARCH)

# Needs qemu-user and gcc-aarch64-linux-gnu. It shows correctness only, and is too slow for CI.
test-arm:
	tools/arm.sh $(TOOLS)/arm64

demo: build
	rm -rf $(DEMO)/spanish $(DEMO)/galician
	bin/polyview finetune --task ner --encoder $(DEMO_ENCODER) \
		--train $(SAMPLE)/spanish.txt --out $(DEMO)/spanish
	bin/polyview transfer --task ner \
		--source dslim/bert-base-NER --source $(DEMO)/spanish \
		--labeled $(SAMPLE)/galician-labeled.txt --unlabeled $(SAMPLE)/galician-unlabeled.txt \
		--test $(SAMPLE)/galician-test.txt --store $(DEMO)/store --out $(DEMO)/galician
	echo 'Rosalía de Castro naceu en Santiago de Compostela.' | bin/polyview predict --model $(DEMO)/galician --input -

parity: $(VENV)/installed
	$(PYTHON) -m parity
	$(PYTHON) -m parity.training_api
ifdef POLYVIEW_DATA
	go test -tags reference ./corpus ./eval
endif

# As in BENCH='training --rounds 2'. It runs in this folder, so that paths in BENCH may be relative.
bench: $(VENV)/installed $(PEERS)/installed
	PYTHONPATH=$(CURDIR)/tools:$(PEERS) $(VENV)/bin/python -m bench --cache $(TOOLS)/bench $(BENCH)

lint: $(VENV)/installed $(LINTER)
	$(LINTER) run
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

# A copy of the list, not its date, tells whether the packages are current: a new clone has new dates.
$(VENV)/installed: tools/requirements.txt
	cmp -s $< $@ || { python3 -m venv $(VENV) && $(VENV)/bin/pip install --quiet -r $<; }
	cp $< $@

$(PEERS)/installed: tools/bench/requirements.txt $(VENV)/installed
	cmp -s $< $@ || $(VENV)/bin/pip install --quiet --no-deps --upgrade --target $(PEERS) -r $<
	cp $< $@

$(LINTER):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
