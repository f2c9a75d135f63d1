# Source models and adaptability minimisers.
use rule data as train with:
    wildcard_constraints:
        stage="train",
    message:
        "Training: {wildcards.name}"
