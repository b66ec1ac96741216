"""Splits, metrics, the honest score, comparison models and the evidence for each input."""
