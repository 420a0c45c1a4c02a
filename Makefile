# `make demo` and `make test` set up whatever they need. See docs/development.md.

UV ?= $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
PACKAGES := $(BIN)/python -m agentic_desktop.platforms.linux.install.packages
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test test-install test-updates test-adapter test-macos test-packages certify soak bench tasks evaluate
.PHONY: dist typescript website recording whole-lab both-labs lab packages lint format environment

demo: environment
	@$(PACKAGES) demo
	$(BIN)/w3bs-desktop demo

test: lint
	$(BIN)/pytest --cov --cov-report=
	@for package in broker operations; do \
		echo "Coverage of $$package: $$($(BIN)/coverage report --include="src/*/$$package/*" --format=total)%"; \
	done

test-install: environment
	@$(PACKAGES) test
	$(BIN)/pytest tests/install tests/bindings tests/packages/test_quick.py

test-updates: environment
	@$(PACKAGES) test
	$(BIN)/pytest tests/install/slow_script_updates.py

test-adapter: environment
	@$(PACKAGES) test
	UV="$(UV)" $(BIN)/pytest tests/adapter $(if $(SHORT),-k "not whole")

test-macos: environment
	$(BIN)/pytest tests/macos

# DESKTOPS="gnome sway@forky" runs only some, and SHORT=1 only what CI does.
certify: whole-lab
	$(AS_ROOT) $(BIN)/python scripts/certify.py $(if $(SHORT),--short) $(DESKTOPS)

STOPS ?= 1000
SEED ?= 1
soak: both-labs
	$(AS_ROOT) env SEED=$(SEED) $(BIN)/python scripts/certify.py --soak $(STOPS) $(DESKTOPS)

# ONLY="xfce:screens,typing kde" measures only those.
bench: lab
	$(AS_ROOT) env UV="$(UV)" lab/lab add-peer
	$(AS_ROOT) $(BIN)/python -m bench $(ONLY)

# DESKTOPS=kde ONLY="writer or calc" runs only those.
tasks: both-labs
	$(AS_ROOT) env ONLY="$(ONLY)" PYTHONPATH=tests $(BIN)/python -m bench.tasks $(DESKTOPS)

# The same, by CLIENT with MODEL. sudo would drop the key and the API's address.
evaluate: lab
	$(AS_ROOT) lab/lab add-clients
	$(if $(AS_ROOT),sudo --preserve-env) env CLIENT="$(or $(CLIENT),claude-code)" MODEL="$(MODEL)" ONLY="$(ONLY)" \
		PYTHONPATH=tests $(BIN)/python -m bench.tasks $(DESKTOPS)

# ONLY="deb rpm" builds only those.
dist: environment
	UV="$(UV)" PYTHONPATH=packaging $(BIN)/python -m builder $(ONLY)

test-packages: dist lab
	$(AS_ROOT) env UV="$(UV)" lab/lab add-wine
	$(AS_ROOT) $(BIN)/pytest tests/packages

typescript: environment
	$(BIN)/python bindings/typescript/generate.py
	mkdir -p dist && npm pack --silent --pack-destination dist ./bindings/typescript

website: environment
	$(BIN)/python website/build.py build/website

recording: lab
	$(AS_ROOT) env LAB_MONITORS=800x500 lab/lab run xfce env PYTHONPATH=tests python scripts/record_demo.py >docs/images/demo.gif

whole-lab: both-labs
	$(AS_ROOT) lab/lab add-clients
	$(AS_ROOT) env UV="$(UV)" lab/lab add-wine
	$(if $(SHORT),,$(AS_ROOT) lab/lab add-x11)

both-labs: lab
	$(AS_ROOT) env UV="$(UV)" LAB_SUITE=forky lab/lab build $(if $(SHORT),--bare)

lab: environment
	@$(PACKAGES) lab
	$(AS_ROOT) env UV="$(UV)" lab/lab build

packages: environment
	@for purpose in layer test lab; do $(PACKAGES) $$purpose || exit; done

lint: environment
	@$(PACKAGES) layer
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	scripts/check-types
	$(BIN)/lint-imports
	$(BIN)/python scripts/command_reference.py | diff docs/commands.md -
	$(BIN)/python scripts/python_reference.py | diff docs/python.md -
	$(BIN)/python scripts/migration_guide.py | diff docs/migrating.md -

format: environment
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/python scripts/command_reference.py >docs/commands.md
	$(BIN)/python scripts/python_reference.py >docs/python.md
	page=$$($(BIN)/python scripts/migration_guide.py) && printf '%s\n' "$$page" >docs/migrating.md
	$(BIN)/python schemas/generate.py

environment: $(UV)
	@$(UV) sync --frozen --quiet

.tools/bin/uv:
	@scripts/install-uv .tools
