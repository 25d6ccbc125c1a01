# Snakemake applies this to every invocation, over any other profile.

# Jobs that may run at once. Most only wait for a machine; the workflow limits the rest itself.
cores: 64
keep-going: true
# The samples are the only state. On a full disk, Snakemake would fail over its own records.
drop-metadata: true
# The run has a lock of its own, which a killed workflow does not leave behind.
nolock: true
# The plan says what will run, and batches report their own progress.
quiet: [rules, reason, host]
scheduler: greedy
