PYTHON ?= python$(shell cat .python-version)
CORES ?= all
DATA_DIR ?= $(or $(SHIFTBOUND_DATA_DIR),data)
STUDY ?= quick
BIN := .venv/bin

.PHONY: run install lint test test-slurm test-full bench reference schema

run: install
	$(BIN)/snakemake --cores $(CORES) $(if $(CONFIG),--configfile "$(CONFIG)")

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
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

# Copies a finished study. PDF and HTML forms are left out for their size.
reference:
	test -f results/$(STUDY)/provenance.json
	rm -rf results/reference/$(STUDY)
	mkdir -p results/reference/$(STUDY)/figures
	cp -R results/$(STUDY)/tables results/$(STUDY)/provenance.json results/reference/$(STUDY)
	cp results/$(STUDY)/figures/*.png results/reference/$(STUDY)/figures

schema: install
	$(BIN)/python -c 'import json; from shiftbound.settings.study import Study; \
	print(json.dumps(Study.model_json_schema(), indent=1))' > config.schema.json
