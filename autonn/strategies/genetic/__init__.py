"""The second half of the default search: small students evolve against the reference."""
