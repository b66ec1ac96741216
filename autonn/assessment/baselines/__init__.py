"""Plainer models, trained and scored on the same rows as the network."""
