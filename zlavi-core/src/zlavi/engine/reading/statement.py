"""Saying what was taken from a table."""

from zlavi.data.cells import listed, shown
from zlavi.engine.reading.fields import Layout
from zlavi.engine.reading.items import Pass
from zlavi.engine.reading.rows import NO_HEADER, Rows


def statement(reading: Pass, layout: Layout, task: str | None) -> str:
    """One line with every choice that the user could have meant otherwise."""
    parts = [*how_opened(reading.rows), f"text {' + '.join(map(shown, layout.texts))}"]
    if layout.option_keys:
        parts.append(f"choices {listed(layout.option_keys)}")
    parts += [f"{field} {shown(key)}" for field, key in layout.keys.items()]
    parts += [f"no {field}" for field in ("id", "gold") if field not in layout.keys]
    parts.append(f"task {task}" if task else _kind(layout, len(reading.labels.names)))
    if short := reading.findings.short:
        parts.append(f"short rows: {short:,}")
    for field, key in layout.passed_over.items():
        reason = "holds zlavi's own answers" if field == "gold" else "is only passed through"
        parts.append(f"{shown(key)} {reason} (--column {field}={key} uses it)")
    return f"{reading.rows.name}: {'; '.join(parts)}."


def how_opened(rows: Rows) -> list[str]:
    """Where the header was, and what the format has to say."""
    if rows.header_number is None:
        return [*rows.remarks]
    if rows.header_number == NO_HEADER:
        return ["no header", *rows.remarks]
    return [f"header in {rows.unit} {rows.header_number}", *rows.remarks]


def unknown_gold(reading: Pass) -> str:
    """The gold values that are none of the options, with their places."""
    rows, findings = reading.rows, reading.findings
    places = (
        f"{shown(value)} in {rows.unit} {number}"
        for value, number in findings.first_unknown.items()
    )
    labels = f" The labels are: {listed(reading.labels.names)}." if reading.labels.names else ""
    return (
        f"{rows.name}: The gold value is none of the options in {findings.unknown:,} of "
        f"{findings.rows:,} rows: {', '.join(places)}.{labels}"
    )


def _kind(layout: Layout, labels: int) -> str:
    if "word" in layout.keys:
        return "word senses"
    if "property" in layout.keys:
        return "properties"
    if layout.has_options:
        return "multiple choice"
    if labels > 1:
        return f"topics with {labels:,} labels"
    return "yes or no" + (", where other gold values mean no" if "gold" in layout.keys else "")
