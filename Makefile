PYTHON ?= python3
BIN := .venv/bin
FRONT_END := $(shell find js/src -type f) js/package-lock.json js/build.mjs

.PHONY: demo test lint benchmark wheel protocol format browser

demo: .venv/installed
	$(BIN)/jupyter lab notebooks/1_tour.ipynb $$([ "$$(id -u)" = 0 ] && echo --allow-root) $(LAB_OPTIONS)

test: lint browser
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd js && npm run --silent check

benchmark: .venv/peers browser
	$(BIN)/python benchmarks/run_all.py $(ONLY)

wheel: $(BIN)/python
	$(BIN)/pip wheel --no-deps --wheel-dir dist .

protocol: .venv/installed
	$(BIN)/python js/write_protocol.py > js/src/lib/protocol.ts

format: .venv/tools
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	cd js && npm run --silent format

browser: .venv/tools
	@$(BIN)/python tests/install_browser.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Installing also builds the front end.
.venv/installed: pyproject.toml $(FRONT_END) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: pyproject.toml $(FRONT_END) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test]'
	touch .venv/installed $@

.venv/peers: .venv/tools
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	touch $@
