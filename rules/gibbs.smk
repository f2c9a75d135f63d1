# Gaussian posteriors, with or without DANN, and the predictions of their draws.
use rule data as gibbs with:
    wildcard_constraints:
        stage="gibbs",
    message:
        "Training and sampling posteriors: {wildcards.name}"
