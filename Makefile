PYTHON ?= python3
BIN := .venv/bin
# The extension is generated from these, so a change to one of them rebuilds it.
CORE := pyproject.toml build_native.py $(wildcard reference/*.py reference/integer/*.py \
	codegen/*.py codegen/templates/*.j2 codegen/templates/core/*.j2)

.PHONY: demo test lint bench saved

demo: .venv/installed ## Analyse a simulated recording, or FILE=...
ifndef FILE
	$(BIN)/poral simulate --out build/demo.csv
endif
	$(BIN)/poral analyze "$(or $(FILE),build/demo.csv)" --out out

test: .venv/dev
	$(BIN)/pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
# mypy cannot follow the mapping of folders to packages, so it gets a copy laid out as installed.
	rm -rf build/typed && mkdir -p build/typed && cp -R host build/typed/poral
	cp -R reference codegen firmware hil build/typed/poral
	cd build/typed && ../../$(BIN)/mypy --strict --config-file ../../pyproject.toml \
		--cache-dir ../../.mypy_cache -p poral

bench: .venv/dev ## The headline figures, beside the peers
	$(BIN)/pip install --quiet cvxeda ledapy neurokit2
	$(BIN)/python -m benchmarks

saved: .venv/dev ## Refresh the saved copy of the generated C
	rm -rf build/saved && $(BIN)/poral generate --out build/saved
	cp build/saved/src/* tests/codegen/saved/

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(CORE) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: $(CORE) | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
