"""What the docs of release 8c5af26 name is still there."""

import importlib

import pytest
import typer
from studies import RELEASE_INTERFACE

import shiftbound
from shiftbound.cli import app
from shiftbound.settings.study import Study

NAMES = """Estimate InputError Labelled Predictions Schedule Stack Unlabelled adaptability
adaptation_bound certificate dependent_divergence estimate estimate_from_predictions
independent_divergence risk train_classifier train_dann_posterior train_posterior"""
IN_MODULES = {
    "measures.proxy_risk": "Domains proxy_risk worst_disagreement",
    "training.invariant": "Classifier train_invariant with_discriminator",
    "bounds.proxy_lemmas": "proxy_terms",
    "data.domain": "Domain",
    "estimators.evidence": "Evidence Finding",
    "networks.network": "Network",
}
OPTIONS = {
    "init": "",
    "run": "",
    "clean": "--dry-run -n",
    "verify": "--reference",
    "estimate": "--label --prediction --score --train --id --feature --by --sampled-labels "
    "--method --delta --weights --seed --out --json --max-error --max-upper",
}


def test_its_names():
    assert set(NAMES.split()) <= set(shiftbound.__all__)
    for module, names in IN_MODULES.items():
        assert set(names.split()) <= set(vars(importlib.import_module(f"shiftbound.{module}")))


@pytest.mark.parametrize("command", OPTIONS)
def test_its_commands_and_options(command):
    parameters = typer.main.get_command(app).commands[command].params
    assert set(OPTIONS[command].split()) <= {name for each in parameters for name in each.opts}


def test_its_config_keys():
    schema = Study.model_json_schema()

    def keys(model, prefix=""):
        for key, described in model.get("properties", {}).items():
            yield prefix + key
            for name, nested in schema["$defs"].items():
                if f"'#/$defs/{name}'" in str(described):
                    yield from keys(nested, f"{prefix}{key}.")

    assert set(RELEASE_INTERFACE["keys"].split()) - set(keys(schema)) == set()
