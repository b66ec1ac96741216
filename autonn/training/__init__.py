"""Candidates to stacks of networks to results: the data of a search, its jobs, and their cost."""
