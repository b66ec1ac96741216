"""A model in other languages. Each format only renders the model's operations."""
