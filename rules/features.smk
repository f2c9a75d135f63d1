# Pixels, bags of words, ResNet-50 and BERT, once per domain.
use rule data as features with:
    wildcard_constraints:
        stage="features",
    message:
        "Encoding features: {wildcards.name}"
