"""Puts records on disk and reads them back. It knows nothing of what they mean."""
