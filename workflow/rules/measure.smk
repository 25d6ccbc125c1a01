# Deploys what a batch needs, then measures its cells.
rule measure:
    input:
        schedule.builds_of,
    output:
        mark=touch(schedule.mark("measure.{batch}")),
    localrule: True
    resources:
        **schedule.claims(),
    shell:
        RUN_JOB
