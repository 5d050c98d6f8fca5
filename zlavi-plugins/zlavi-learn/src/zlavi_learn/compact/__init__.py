"""Compact classifiers: a student of the solver that needs no neural network."""
