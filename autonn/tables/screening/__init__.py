"""What in a table would mislead a search: ids, leaks, copies of rows and columns, wild values."""
