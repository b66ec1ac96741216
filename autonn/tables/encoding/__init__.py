"""Typed columns to a matrix (`encoder`), and that to the features of a network (`basis`)."""
