"""How much is accepted. docs/data.md states the same figures."""

CSV_CELL_CHARACTERS = 16_000_000
LINE_CHARACTERS = 200_000_000
"""Large, because a .json file is often a single line."""
NESTING = 64
WORKBOOK_BYTES = 1_000_000_000
