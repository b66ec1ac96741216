"""Arrays only: stacks of small networks, how they train and how they predict."""
