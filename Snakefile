from snakemake.utils import min_version

from shiftbound.workflow import default_config

min_version("9.27")

# A config file that lists its own datasets stands alone. Anything else adjusts config.yaml.
if not (workflow.config_settings.configfiles and "datasets" in config):

    configfile: str(default_config())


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
        last_job,
    log:
        ".snakemake/log/publish.log",
    localrule: True
    message:
        "Copying the results to the study's folder"
    run:
        show(or_exit(study.publish))


onstart:
    locks.append(or_exit(study.lock))


onsuccess:
    print(*summaries)
