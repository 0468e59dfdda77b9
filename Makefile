# make run [DIR=path]   open the navigator on the sample project, or on DIR
# make test             run the tests
# make check            lint, types, import contracts and the tests
# make wheel-check      build a wheel, and use it away from this checkout

# The newest Python that can make an environment.
PYTHON ?= $(shell for each in python3.15 python3.14 python3.13 python3.12; do \
	$$each -c 'import ensurepip' 2>/dev/null && echo $$each && exit; done; echo python3)
VENV ?= .venv
DIR = sample
BIN = $(VENV)/bin

.PHONY: run test lint check wheel-check clean

# The folder reaches the shell as a variable, so spaces and quotes in its name stay text.
# Not every shell expands the ~ of DIR=~/src.
run: export XNAV_DIR = $(DIR)
run: $(VENV)/.run
	@case "$$XNAV_DIR" in "~/"*) XNAV_DIR="$$HOME/$${XNAV_DIR#??}";; esac; exec $(BIN)/xnav -C "$$XNAV_DIR"

test: $(VENV)/.dev
	$(BIN)/pytest -q --numprocesses auto --dist worksteal

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

wheel-check: $(VENV)/.run
	.ci/check-wheel $(BIN)/python

clean:
	rm -rf $(VENV) dist .mypy_cache .ruff_cache .pytest_cache .import_linter_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "xnav needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q xnav
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@$(BIN)/python -m compileall -q xnav
	@touch $@ $(VENV)/.run
