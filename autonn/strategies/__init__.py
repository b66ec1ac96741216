"""Ask and tell only: strategies propose candidates, and never train, print or write."""

VERSION = 6
"""Goes into every task's key, so that a resumed run never mixes the results of two algorithms.
Raise it with any change to how rows are split or encoded, or candidates trained or scored."""
