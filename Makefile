PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
LOWEST ?= .venv-lowest

.PHONY: demo test test-lowest lint docs

demo: $(VENV)/.installed
	$(BIN)/selector run configs/german_credit.yaml

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2

test-lowest: $(LOWEST)/.installed-lowest
	$(LOWEST)/bin/pytest -q -n 2

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build --strict

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@

$(LOWEST)/.installed-lowest: pyproject.toml .ci/lowest
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python .ci/lowest >$(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install -q -c $(LOWEST)/pins.txt -e '.[test]'
	touch $@
