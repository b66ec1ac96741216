"""From a file or a frame to typed columns, and from those to a matrix."""
