include: "workflow/rules/plan.smk"
include: "workflow/rules/build.smk"


# A cluster's node reads this file too, but only to run one job of the rules above.
if schedule:

    include: "workflow/rules/measure.smk"
    include: "workflow/rules/report.smk"

    rule all:
        default_target: True
        input:
            schedule.run.report if schedule.is_current else rules.report.output,
