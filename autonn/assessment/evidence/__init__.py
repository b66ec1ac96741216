"""The evidence for each input, from retraining without it and from shuffling it."""
