"""Files whose names do not tell their format."""

import re

import zlavi
from zlavi_tables.delimited import DELIMITERS, Csv
from zlavi_tables.jsonfiles import Json, JsonLines
from zlavi_tables.textfile import TextFile, TextFormat


class Lines(TextFormat):
    """One text on each line."""

    def parse(self, text: TextFile) -> zlavi.Table:
        """A single column."""
        rows = ([line.rstrip("\r\n")] for line in text.lines)
        return zlavi.Table(enumerate(rows, start=1), grid=True, header=["text"], unit="line")


class Detect(TextFormat):
    """Whichever format the file starts like."""

    def parse(self, text: TextFile) -> zlavi.Table:
        """JSON, JSON Lines, a table or lines."""
        start = "".join(text.head).lstrip()
        if re.match(r'\[\s*["{]|\{\s*\n', start):
            return Json().parse(text)
        if re.match(r'\{\s*"', start):
            return JsonLines().parse(text)
        # Prose has a space after its commas: "Question, is this a header?"
        titles = re.split(f"[{DELIMITERS}](?! )", start.partition("\n")[0])
        if text.file.find_header([[title.strip().strip('"') for title in titles]]) is not None:
            return Csv().parse(text)
        return Lines().parse(text)
