"""The table of analyses, in the order in which the report shows them."""

_IN = "shiftbound.pipeline.analyses."
ANALYSES = {
    "bounds": _IN + "bounds.plan:ANALYSIS",
    "estimates": _IN + "estimates.plan:ANALYSIS",
    "table_shifts": _IN + "table_shifts.plan:ANALYSIS",
    "audit": _IN + "audit.plan:ANALYSIS",
    "divergences": _IN + "divergences.plan:ANALYSIS",
    "proxy_risk": _IN + "proxy_risk.plan:ANALYSIS",
    "complexity": _IN + "complexity.plan:ANALYSIS",
    "division": _IN + "division.plan:ANALYSIS",
    "embedding_terms": _IN + "embedding_terms.plan:ANALYSIS",
    "early_stopping": _IN + "early_stopping.plan:ANALYSIS",
    "comparisons": _IN + "comparisons.plan:ANALYSIS",
    "dann": _IN + "dann.plan:ANALYSIS",
}
