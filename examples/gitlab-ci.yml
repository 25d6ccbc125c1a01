# For a shell runner on the lab's controller, started by a pipeline schedule.
nightly:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  tags: [lab]
  resource_group: lab
  timeout: 12h
  variables:
    # The history is in results/, so the checkout's ignored files must outlive the job.
    GIT_CLEAN_FLAGS: none
  script:
    - make .venv/bench
    - .venv/bin/snakemake --profile nightly --config lab="$HOME/lab.yaml"
  after_script:
    - cp reports/latest/junit.xml reports/latest/summary.md .
  artifacts:
    when: always
    paths: [summary.md, reports/index.html]
    reports:
      junit: junit.xml
