PYTHON ?= python3
BIN := .venv/bin
INSTALLER ?= $(BIN)/pip install --quiet

.PHONY: run test lint bench pictures

run: .venv/.installed
	$(BIN)/glueboard serve

# In the order of the files, so that the long browser tests do not come last.
test: .venv/.tools
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools
	$(BIN)/python -m tests.speed $(ONLY)

pictures: .venv/.tools
	$(BIN)/python -m tests.pictures

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALLER) -r requirements.txt
	$(INSTALLER) --no-deps --editable .
	touch $@

.venv/.tools: requirements-dev.txt .venv/.installed
	$(INSTALLER) -r requirements-dev.txt
	touch $@

# The accessibility checker, for the browser tests. Without it, they skip that check.
.venv/axe.min.js: | .venv/.tools
	cd .venv && tar -xzf "$$(npm pack --silent axe-core@4.14.1)" --strip-components=1 package/axe.min.js
