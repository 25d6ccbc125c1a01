"""Measures whether crypto offload to an FPGA pays."""
