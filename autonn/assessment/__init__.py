"""What rows that steered nothing say of a model: its score, its baselines, and each input's use."""
