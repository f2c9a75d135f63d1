# Tables, figures and the page, keyed like any other result.
use rule data as report with:
    wildcard_constraints:
        stage="report",
    message:
        "Making tables and figures: {wildcards.name}"
