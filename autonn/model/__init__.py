"""A finished model: it predicts and exports, and imports no scikit-learn."""
