"""From a file of any format to a table of cells.

`reader` is the door. `formats` tells a file's format, and each format is a module. `layout` finds
the table in a grid of cells. A column's type is left to `tables.columns`.
"""
