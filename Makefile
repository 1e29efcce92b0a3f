PYTHON ?= python3
BIN := .venv/bin
FRONT_END := $(shell find js/src -type f) js/package-lock.json js/build.mjs js/schema/documents.json

.PHONY: demo test lint benchmark wheel protocol format browser installed-wheel papers

demo: .venv/installed
	$(BIN)/jupyter lab notebooks/1_tour.ipynb $$([ "$$(id -u)" = 0 ] && echo --allow-root) $(LAB_OPTIONS)

# The wheel comes first, for every install would build the front end in the same place.
test: wheel
	$(MAKE) --jobs=2 --output-sync --assume-old=wheel lint installed-wheel browser
	IPYREFLECT_PYTHON=$(CURDIR)/.venv/wheel/bin/python $(BIN)/pytest -n 2 --dist loadgroup

# The browser tests run against this: the wheel, in an environment of its own.
installed-wheel: wheel
	test -d .venv/wheel || $(PYTHON) -m venv .venv/wheel
	.venv/wheel/bin/pip uninstall --quiet --yes ipyreflect 2>/dev/null
	.venv/wheel/bin/pip install --quiet dist/ipyreflect-*.whl 'notebook>=7' voila

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cd js && npm run --silent check

# The benchmarks use the tests' samples and browser harness.
benchmark: .venv/peers browser
	PYTHONPATH=$(CURDIR)/tests $(BIN)/python benchmarks/run_all.py $(ONLY)

papers: .venv/tools
	PYTHONPATH=$(CURDIR)/tests $(BIN)/python benchmarks/papers.py

wheel: $(BIN)/python
	rm -f dist/ipyreflect-*.whl
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .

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
	$(BIN)/pip install --quiet --no-compile --editable '.[test]'
	touch .venv/installed $@

.venv/peers: .venv/tools
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	touch $@
