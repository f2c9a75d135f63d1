import json
import re

import pytest
from studies import ROOT

from shiftbound.settings.study import Study

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.name}:{index}": code
    for page in PAGES
    for index, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_runs_and_prints_numbers(name, capsys):
    exec(EXAMPLES[name], {})
    assert re.search(r"\d\.\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_schema_is_current_and_every_key_is_documented():
    schema = Study.model_json_schema()
    assert json.loads((ROOT / "config.schema.json").read_text()) == schema, "run `make schema`"
    models = (schema, *schema["$defs"].values())
    keys = {key for model in models for key in model.get("properties", ())}
    words = set(re.findall(r"\w+", "".join(page.read_text() for page in PAGES)))
    assert keys - words == set()
