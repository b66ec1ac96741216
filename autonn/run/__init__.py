"""The stages of a run, from a request to its findings and its folder."""
