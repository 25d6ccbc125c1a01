"""The report: one HTML file that reads as a paper."""
