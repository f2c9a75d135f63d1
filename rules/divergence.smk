# The critics of Theorems 3 to 5 and Corollary 1, and two-sample statistics.
use rule data as divergence with:
    wildcard_constraints:
        stage="divergence",
    message:
        "Training critics: {wildcards.name}"
