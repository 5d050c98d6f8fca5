"""Rows, questions, pictures, scores, answers and results: plain types."""
