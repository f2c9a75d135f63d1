PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: run install lint test test-slurm test-full schema

run: install
	$(BIN)/snakemake --cores $(CORES) $(if $(CONFIG),--configfile "$(CONFIG)")

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules

test: lint
	$(BIN)/pytest --numprocesses 2 -m "not full and not slurm"

test-slurm: install
	.ci/cluster $(BIN)/pytest -m slurm

test-full: test
	$(BIN)/pytest -m full

schema: install
	$(BIN)/python -c 'import json; from shiftbound.settings.study import Study; \
	print(json.dumps(Study.model_json_schema(), indent=1))' > config.schema.json
