"""Typed records of all that a run finds. The model file, reports and estimators read only these."""
