"""The solver and its steps: read, word, score, fuse, learn and decide."""
