PYTHON ?= python3
CORES ?= all
DATA_DIR ?= $(or $(SHIFTBOUND_DATA_DIR),data)
BIN := .venv/bin

.PHONY: run install lint test test-slurm test-full bench reference schema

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
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile rules

test: lint
	$(BIN)/pytest --numprocesses 2 -m "not full and not slurm"

test-slurm: install
	.ci/cluster $(BIN)/pytest -m slurm

test-full: test
	$(BIN)/pytest -m full

bench: install
	$(BIN)/python benchmarks/bench.py --data-dir "$(DATA_DIR)"

# Copies finished studies. PDF and HTML forms are left out for their size.
reference:
	for study in quick workstation; do \
	  test -f results/$$study/provenance.json && rm -rf results/reference/$$study && \
	  mkdir -p results/reference/$$study/figures && \
	  cp -R results/$$study/tables results/$$study/provenance.json results/reference/$$study && \
	  cp results/$$study/figures/*.png results/reference/$$study/figures || exit 1; \
	done

schema: install
	$(BIN)/python -c 'import json; from shiftbound.settings.study import Study; \
	print(json.dumps(Study.model_json_schema(), indent=1))' > config.schema.json
