"""From a file of any format to a table of cells. `reader` is the door; a format is a module."""
