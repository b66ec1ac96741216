"""The first half of the default search: the most accurate model, whatever its size."""
