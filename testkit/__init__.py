"""What the tests and the experiments both use: references, runners and made-up tables."""
