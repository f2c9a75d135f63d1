"""Gather the rows of every table into one result."""

import hashlib
import json
from collections import defaultdict
from typing import Any

import numpy as np

from shiftbound.study.result import Result


def domain_facts(domain: Result) -> Result:
    counts = {name: domain.values[name] for name in ("rows_read", "duplicates", "rows")}
    rows = hashlib.sha256()  # the same whether they came from an archive or a folder
    for name in sorted(domain.arrays):
        rows.update(np.ascontiguousarray(domain.arrays[name]).data)
    facts = {"classes": len(domain.values["classes"]), "rows_digest": rows.hexdigest()[:20]}
    return Result(row=counts | facts)


def collect(records: list[dict[str, Any]], results: list[Result]) -> Result:
    """A record has a table, labels, and positions in `results`.

    The first of those results gives the numbers: its `row`, which is None if it does not apply,
    and a row for each entry of its `columns`. All the results count towards `restarts`.
    """
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for record in records:
        sources = [results[position].values for position in record["results"]]
        first = sources[0] if sources else {}
        row, columns = first.get("row", {}), first.get("columns", {})
        if row is not None:
            restarts = {"restarts": sum(values.get("restarts", 0) for values in sources)}
            for entry in zip(*columns.values(), strict=True) if columns else [()]:
                numbers = row | dict(zip(columns, entry, strict=True))
                tables[record["table"]].append(dict(record["labels"]) | numbers | restarts)
    return Result({"tables": np.frombuffer(json.dumps(tables).encode(), np.uint8)})
