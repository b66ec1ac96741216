"""The stages of a search, its workers, its clock and its journal."""
