# Each target first sets up what it needs, in .venv. To choose a Python: make demo PYTHON=python3.12
RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(RECENT)' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.core
	$(BIN)/beltline demo

# Tests often wait for services, so three at once keep two cores busy.
test: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(or $(PYTHON),$(error Beltline needs Python 3.11 or later, and found none on PATH)) -m venv .venv

.venv/.core: pyproject.toml $(BIN)/pip
	@echo "Installing Beltline and its libraries into .venv (once)."
	$(BIN)/pip install --quiet --use-pep517 --editable .
	@touch $@

.venv/.dev: pyproject.toml $(BIN)/pip
	$(BIN)/pip install --quiet --use-pep517 --editable '.[dev]'
	@touch .venv/.core $@
