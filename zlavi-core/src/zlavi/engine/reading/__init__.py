"""Users' own data. A format yields records, and this package maps their columns to rows."""

from zlavi.engine.reading.examples import read_examples
from zlavi.engine.reading.labels import Labels, read_labels
from zlavi.engine.reading.opening import Data
from zlavi.engine.reading.reader import read
from zlavi.engine.reading.source import Source

__all__ = ["Data", "Labels", "Source", "read", "read_examples", "read_labels"]
