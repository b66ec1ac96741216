"""A finished model: it predicts, saves, loads and exports, and imports no scikit-learn."""
