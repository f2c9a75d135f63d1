"""Gather the rows of every table into one result."""

import json
from collections import defaultdict
from typing import Any

import numpy as np

from shiftbound.study.result import Result


def collect(records: list[dict[str, Any]], results: list[Result]) -> Result:
    """A record has a table, labels, and positions in `results`.

    The first of those results gives the row's numbers, or none if the row does not apply. All of
    them count towards its `restarts`.
    """
    tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for record in records:
        sources = [results[position].values for position in record["results"]]
        row = sources[0].get("row", sources[0]) if sources else {}
        if row is not None:
            restarts = sum(values.get("restarts", 0) for values in sources)
            tables[record["table"]].append(dict(record["labels"]) | row | {"restarts": restarts})
    return Result({"tables": np.frombuffer(json.dumps(tables).encode(), np.uint8)})
