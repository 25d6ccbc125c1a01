"""The jobs that Snakemake runs. They join the measuring side to the reading side."""
