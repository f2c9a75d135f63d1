from snakemake.utils import min_version

min_version("9.27")

# A config file that lists its own datasets stands alone. Anything else adjusts the quick study.
if not (workflow.config_settings.configfiles and "datasets" in config):

    configfile: "config.yaml"


include: "rules/plan.smk"
include: "rules/data.smk"
include: "rules/features.smk"
include: "rules/train.smk"
include: "rules/gibbs.smk"
include: "rules/divergence.smk"
include: "rules/proxy.smk"
include: "rules/bounds.smk"
include: "rules/report.smk"


# With no output this always runs, so the study's folder always matches the config.
rule publish:
    default_target: True
    input:
        lambda wildcards: ancient(str(study.last_marker)),
    log:
        ".snakemake/log/publish.log",
    localrule: True
    conda:
        "envs/shiftbound.yaml"
    params:
        cache=lambda wildcards: str(study.store.root),
        report=lambda wildcards: study.report,
        folder=lambda wildcards: str(study.folder),
    message:
        "Copying the results to {params.folder}"
    script:
        "scripts/publish.py"


onsuccess:
    print(study.summary())
