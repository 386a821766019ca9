PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-page lint snapshots pictures

run: .venv/.run
	@$(BIN)/jamroom $(ARGS)

test: .venv/.dev
	@$(BIN)/python -m compileall -q jamroom engine rooms tui  # many tests start the command afresh
	$(BIN)/pytest -n auto $(ARGS)

test-page: .venv/.browser
	$(BIN)/pytest tests/browser $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshots: .venv/.dev
	$(BIN)/pytest tests/tui/test_snapshots.py --snapshot-update

pictures: .venv/.dev
	$(BIN)/python docs/pictures/take.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "jamroom needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.run

.venv/.browser: .venv/.dev
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[browser]'
	@touch $@
