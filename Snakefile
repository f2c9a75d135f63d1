from snakemake.utils import min_version

from shiftbound._support.locations import default_config

min_version("9.27")

# A config file that lists its own datasets stands alone. Anything else adjusts config.yaml.
if not (workflow.config_settings.configfiles and "datasets" in config):

    configfile: str(default_config())


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/features.smk"
include: "rules/train.smk"
include: "rules/gibbs.smk"
include: "rules/divergence.smk"
include: "rules/proxy.smk"
include: "rules/estimates.smk"
include: "rules/bounds.smk"
include: "rules/report.smk"
include: "rules/export.smk"


rule publish:
    """The whole study. Also writes provenance.json, and removes what the config no longer gives."""
    default_target: True
    input:
        results=every_job,
        files=default_files,
    log:
        ".snakemake/log/publish.log",
    localrule: True
    run:
        publish_study()


rule all_features:
    """The features of every domain."""
    input:
        features=files_of("features"),


rule all_models:
    """Every trained model and posterior."""
    input:
        models=files_of("models"),


rule all_draws:
    """The predictions of every posterior's draws."""
    input:
        draws=files_of("predictions", kind="draws"),


rule all_divergences:
    """Every divergence, and their table."""
    input:
        results=jobs_of("divergence"),
        table=files_of("tables/divergences"),


rule all_bounds:
    """The table of bounds."""
    input:
        table=files_of("tables/bounds"),


keep_paths_literal()


onstart:
    start_fork_server()
    show_progress()


onsuccess:
    show_summary()


onerror:
    show_what_is_left()
