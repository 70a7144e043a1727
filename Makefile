PYTHON ?= python3
BIN := .venv/bin
# torch and its CUDA libraries take 5 GB, so they get an environment of their own.
MODELS_BIN := .venv-models/bin
INSTALL := $(BIN)/uv pip install --quiet --prerelease disallow
PYTEST_ENVIRONMENT := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# uv compiles no bytecode, so without a bytecode cache each process would compile every library again.
unexport PYTHONDONTWRITEBYTECODE

# Arguments: an interpreter, and the remedy to print if it is older than `requires-python`.
check_python = $(1) -c 'import platform, sys; sys.version_info >= (3, 15) or sys.exit("assocnet needs Python 3.15 or later, but $(1) is %s. $(2)" % platform.python_version())'

.PHONY: demo test check-types check-style test-slow test-extras bench docs site

demo: .venv/installed
	@$(BIN)/assocnet demo --db demo.db
	@$(BIN)/assocnet report demo-report.html --db demo.db --force

test: .venv/installed-dev .venv/installed-docs
	@$(MAKE) --no-print-directory --jobs 3 check-types check-style site
	$(PYTEST_ENVIRONMENT) $(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

check-types: .venv/installed-dev
	$(BIN)/mypy --num-workers 2

check-style: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

test-slow: .venv/installed-dev
	$(PYTEST_ENVIRONMENT) $(BIN)/pytest --numprocesses 2 --dist worksteal -m slow

test-extras: .venv-models/installed
	$(PYTEST_ENVIRONMENT) $(MODELS_BIN)/pytest tests/extras

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

docs: .venv/installed-dev
	$(BIN)/python scripts/write_reference.py

# Zensical reads a copy, because with the repository as its source it would scan .venv too.
site: .venv/installed-docs
	rm -rf build/pages
	mkdir -p build/pages
	cp -R README.md CHANGELOG.md docs notebooks build/pages
	$(BIN)/zensical build --clean --strict

$(BIN)/uv:
	@$(call check_python,$(PYTHON),Install it and run: make PYTHON=python3.15 $(MAKECMDGOALS))
	$(PYTHON) -m venv .venv
	@$(call check_python,$(BIN)/python,Delete .venv and run make again.)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable ".[$*]"
	@touch $@

.venv-models/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-models
	$(INSTALL) --python $(MODELS_BIN)/python --editable ".[language-models,text-models]" hypothesis pip pytest uv
	@touch $@
