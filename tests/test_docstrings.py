"""Every public name explains itself, and its example runs."""

import doctest
import importlib
import inspect
import re

import pytest
import torch

import shiftbound
from shiftbound._support.signatures import signature_of

IN_MODULES = {
    "bounds.binomial": "binomial_lower binomial_upper",
    "bounds.concentration": "binary_kl hoeffding inverse_binary_kl",
    "bounds.proxy_lemmas": "proxy_terms",
    "bounds.theorems": "complexity germain_bound population_adaptability uniform_complexity",
    "data.domain": "Domain",
    "measures.proxy_risk": "proxy_risk worst_disagreement",
    "networks.network": "Network",
    "training.invariant": "train_invariant with_discriminator",
}
PUBLIC = {name: getattr(shiftbound, name) for name in shiftbound.__all__} | {
    name: getattr(importlib.import_module(f"shiftbound.{module}"), name)
    for module, names in IN_MODULES.items()
    for name in names.split()
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_numpydoc_with_an_example_that_runs(name):
    value = PUBLIC[name]
    text = inspect.getdoc(value)
    sections = set(re.findall(r"^(\w+)\n-+$", text, re.MULTILINE))
    assert "Examples" in sections
    if inspect.isfunction(value):
        assert {"Parameters", "Returns"} <= sections
        described = set(re.findall(r"\w+", text.partition("Parameters")[2]))
        assert set(signature_of(value).parameters) <= described
    if inspect.isfunction(value) and not re.search("evaluation|pipeline", value.__module__):
        assert "References" in sections or name in (
            "risk",
            "train_classifier",
            "with_discriminator",
        )
    scope = vars(inspect.getmodule(value)) | {"shiftbound": shiftbound}
    torch.manual_seed(0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    outcome = runner.run(doctest.DocTestParser().get_doctest(text, scope, name, None, 0))
    assert outcome.attempted > 0 == outcome.failed
