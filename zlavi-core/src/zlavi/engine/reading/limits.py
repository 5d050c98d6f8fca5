"""How much is accepted. docs/data.md states the same figures."""

TEXT_CHARACTERS = 1_000_000
OPTIONS = 10_000
HEADER_NUMBER = 10_000
