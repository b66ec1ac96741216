"""The studies behind autonn, each on a public table that stands in for its own."""
