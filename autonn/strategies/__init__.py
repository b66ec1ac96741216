"""Ask and tell only: strategies propose candidates, and never train, print or write."""
