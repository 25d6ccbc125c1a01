PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check

.PHONY: bench test lint benchmarks packages-bench packages-test

bench: .venv/bench
	@$(BIN)/snakemake

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

# The tests lint the SystemVerilog, since a variant's top level is generated.
lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	clang-format --dry-run --Werror drivers/*/*.[ch] drivers/*/*.cpp tests/*/*.c

benchmarks: .venv/bench
	$(BIN)/python benchmarks/run.py

packages-bench packages-test: packages-%:
	@PYTHON='$(PYTHON)' sh setup/packages.sh $*

.venv/bench: pyproject.toml setup/constraints.txt | packages-bench
	$(PYTHON) -m venv .venv
	$(PIP) install --constraint setup/constraints.txt --editable .
	@touch $@

.venv/test: .venv/bench | packages-test
	$(PIP) install --constraint setup/constraints.txt --editable '.[test]'
	@touch $@
