"""Benchmarks and reproductions. Run each from the project's root: `python -m experiments.NAME`."""
