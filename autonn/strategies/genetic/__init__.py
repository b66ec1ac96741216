"""The default strategy: rank the inputs, score ever fewer of them, then evolve."""
