# Each rule copies one stored result to its name in the study's folder. With `update`, Snakemake
# leaves the old file for the rule to replace, which it does only if nobody has edited it.


rule table:
    """A table: every row as CSV, and a summary as Markdown and LaTeX."""
    input:
        stamp=stamp("tables/{table}"),
        stored=storing_jobs("tables/{table}"),
    output:
        csv=report(
            update("{folder}/tables/{table}.csv"),
            caption="../captions/result.rst",
            category="Tables",
            labels={"name": "{table}"},
        ),
        markdown=update("{folder}/tables/{table}.md"),
        latex=update("{folder}/tables/{table}.tex"),
        caption="{folder}/.captions/tables/{table}.rst",
    log:
        "{folder}/.logs/tables/{table}.log",
    wildcard_constraints:
        table=names_of("tables/", (".csv", ".md", ".tex")),
    localrule: True
    run:
        copy_out(wildcards, "tables/{table}")


rule long_table:
    """A table that has no summary."""
    input:
        stamp=stamp("tables/{table}"),
        stored=storing_jobs("tables/{table}"),
    output:
        csv=report(
            update("{folder}/tables/{table}.csv"),
            caption="../captions/result.rst",
            category="Tables",
            labels={"name": "{table}"},
        ),
        caption="{folder}/.captions/tables/{table}.rst",
    log:
        "{folder}/.logs/tables/{table}.log",
    wildcard_constraints:
        table=names_of("tables/", (".csv",)),
    localrule: True
    run:
        copy_out(wildcards, "tables/{table}")


rule figure:
    """A figure, as PNG and PDF."""
    input:
        stamp=stamp("figures/{figure}"),
        stored=storing_jobs("figures/{figure}"),
    output:
        png=report(
            update("{folder}/figures/{figure}.png"),
            caption="../captions/result.rst",
            category="Figures",
            labels={"name": "{figure}"},
        ),
        pdf=update("{folder}/figures/{figure}.pdf"),
        caption="{folder}/.captions/figures/{figure}.rst",
    log:
        "{folder}/.logs/figures/{figure}.log",
    wildcard_constraints:
        figure=names_of("figures/", (".png", ".pdf")),
    localrule: True
    run:
        copy_out(wildcards, "figures/{figure}")


rule page:
    """Every table and figure on one page, which needs no other file."""
    input:
        stamp=stamp("report"),
        stored=storing_jobs("report"),
    output:
        html=report(
            update("{folder}/report.html"),
            caption="../captions/result.rst",
            category="Report",
            labels={"name": "report"},
        ),
        caption="{folder}/.captions/report.rst",
    log:
        "{folder}/.logs/report.log",
    localrule: True
    run:
        copy_out(wildcards, "report")


rule domain_features:
    """One domain's scaled features, its labels and which rows they are."""
    input:
        stamp=stamp("features/{dataset}/{domain}"),
        stored=storing_jobs("features/{dataset}/{domain}"),
    output:
        tensors=update("{folder}/features/{dataset}/{domain}.safetensors"),
    log:
        "{folder}/.logs/features/{dataset}/{domain}.log",
    localrule: True
    run:
        copy_out(wildcards, "features/{dataset}/{domain}")


rule model:
    """A model's state_dict."""
    input:
        stamp=stamp("models/{dataset}/{model}"),
        stored=storing_jobs("models/{dataset}/{model}"),
    output:
        tensors=update("{folder}/models/{dataset}/{model}.safetensors"),
    log:
        "{folder}/.logs/models/{dataset}/{model}.log",
    localrule: True
    run:
        copy_out(wildcards, "models/{dataset}/{model}")


rule predictions:
    """What a model or a posterior's draws predict for each row of a sample."""
    input:
        stamp=stamp("predictions/{dataset}/{predictions}"),
        stored=storing_jobs("predictions/{dataset}/{predictions}"),
    output:
        tensors=update("{folder}/predictions/{dataset}/{predictions}.safetensors"),
    log:
        "{folder}/.logs/predictions/{dataset}/{predictions}.log",
    localrule: True
    run:
        copy_out(wildcards, "predictions/{dataset}/{predictions}")
