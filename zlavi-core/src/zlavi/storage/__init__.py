"""The cache, saved runs, and files that are written whole."""
