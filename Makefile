PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

# Arguments: an interpreter, and the remedy to print if it is older than `requires-python`.
check_python = $(1) -c 'import platform, sys; sys.version_info >= (3, 15) or sys.exit("assocnet needs Python 3.15 or later, but $(1) is %s. $(2)" % platform.python_version())'
check_venv = $(call check_python,$(BIN)/python,Delete .venv and run make again.)

.PHONY: demo test bench docs site

demo: .venv/installed
	@$(BIN)/assocnet demo --db demo.db
	@$(BIN)/assocnet report demo-report.html --db demo.db --force

test: .venv/installed-dev site
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports --no-cache
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

bench: .venv/installed-dev
	$(PIP_INSTALL) -e ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

docs: .venv/installed-dev
	$(BIN)/python scripts/write_reference.py

# Zensical reads a copy, because with the repository as its source it would scan .venv too.
site: $(BIN)/zensical
	rm -rf build/pages
	mkdir -p build/pages
	cp -R README.md CHANGELOG.md docs notebooks build/pages
	$(BIN)/zensical build --clean --strict

$(BIN)/pip:
	@$(call check_python,$(PYTHON),Install it and run: make PYTHON=python3.15 $(MAKECMDGOALS))
	$(PYTHON) -m venv .venv

$(BIN)/zensical: | $(BIN)/pip
	@$(check_venv)
	$(PIP_INSTALL) -e ".[docs]"

.venv/installed: pyproject.toml | $(BIN)/pip
	@$(check_venv)
	$(PIP_INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@$(check_venv)
	$(PIP_INSTALL) -e ".[dev]"
	@touch $@ .venv/installed
