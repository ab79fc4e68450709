PYTHON ?= python3
BIN := .venv/bin

# demo, test, test-quick and reference need only Python. test-js, lint and bundle also need Node.js.
.PHONY: demo test test-quick test-js lint bundle reference

demo: .venv/.installed
	$(BIN)/puckvalue demo --out demo

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-quick: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not slow and not browser and not real_data"

test-js:
	npm test

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

bundle: node_modules/.installed
	npm run bundle

reference: .venv/.installed-dev
	$(BIN)/python docs/generate_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed

node_modules/.installed: package.json
	npm install --no-audit --no-fund
	touch $@
