# DANN candidates and check models, and the searches for disagreement among them.
use rule data as proxy with:
    wildcard_constraints:
        stage="proxy",
    message:
        "Training check models: {wildcards.name}"
