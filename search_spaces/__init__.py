"""The preset search spaces. Installed as the package `autonn_spaces`."""
