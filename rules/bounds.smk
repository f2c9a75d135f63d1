# The theorems and certificates, from stored predictions.
use rule data as bounds with:
    wildcard_constraints:
        stage="bounds",
    message:
        "Assembling bounds: {wildcards.name}"
