PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --dist worksteal
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

# Or each process that a test starts would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo demo-site read test test-all coverage test-wheel lint format bench programs

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## /{printf "make %-11s %s\n", $$1, $$2}' Makefile

demo: .venv/core ## Show real tool calls on sample data
	@$(BIN)/batch-reader demo

demo-site: .venv/site ## Serve the sample data, and print how to sign in
	@$(BIN)/batch-reader serve --demo

read: COLUMNS_SHOWN = --column item_key,status --findings --cell-chars 40 --limit 20
read: .venv/core ## Summarize and tabulate FILE=results.jsonl or a folder of reports (ARGS go to the table)
	@$(BIN)/batch-reader summary "$${FILE:?name a file of results or a folder of reports, as in: make read FILE=results.jsonl}"
	@echo
	@$(BIN)/batch-reader table "$$FILE" $(or $(ARGS),$(COLUMNS_SHOWN))

test: .venv/development programs ## Test on SQLite, PostgreSQL and Chromium (ARGS go to pytest)
	$(PYTEST) -m 'not once' $(ARGS)

test-all: .venv/development programs ## Also run the long tests, and more random examples
	$(PYTEST) --hypothesis-profile thorough $(ARGS)

coverage: ## Test everything, and report branch coverage
	$(MAKE) test-all ARGS="-q --cov $(ARGS)"

test-wheel: .venv/development programs ## Smoke-test the built wheel on other versions of its dependencies
	scripts/test-wheel $(ARGS)

lint: .venv/development ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/development ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/development ## Measure on both databases (an hour or more, and 3 GB of disk)
	@scripts/install-programs postgresql
	$(BIN)/python -m benchmarks $(ARGS)

programs:
	@scripts/install-programs postgresql pgbouncer chromium-headless-shell openssl

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/core: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable . && touch $@

.venv/site: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[site]' && touch $@

.venv/development: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable '.[site,mcp]' --group test --group lint --group bench && touch $@
