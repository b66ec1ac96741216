"""Runs tasks on workers, within a time limit and behind a journal. It knows nothing of networks."""
