// The reviewed rows as a CSV file that `--examples` reads.

// What a spreadsheet would evaluate, as in zlavi's own CSV output. A signed number is only a value.
// A formula that already has apostrophes gets one more, since the reader takes one away.
const FORMULA = /^'*\s*(?![+-][\d.,]*(?:[eE][+-]?\d+)?%?\s*$)[=+@-]/;
const BYTE_ORDER_MARK = "\uFEFF"; // Without it, Excel does not read UTF-8.

const listCell = (values) => (values.length ? JSON.stringify(values) : "");
const markedNames = (row) => namesOf(row, markOf(row));

const LABEL_COLUMN = content.multiLabel
  ? { labels: (row) => JSON.stringify(markedNames(row)) }
  : { label: (row) => markedNames(row)[0] };

const COLUMNS = {
  text: (row) => row.text,
  word: (row) => row.word,
  position: (row) => `${row.position ?? ""}`,
  property: (row) => row.attribute,
  choices: ({ menu }) => (menu.own ? listCell(menu.names) : ""),
  definitions: ({ menu }) => (menu.own ? listCell(menu.descriptions) : ""),
  ...LABEL_COLUMN,
};

function csvCell(text) {
  const inert = FORMULA.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

function examplesCsv() {
  const reviewed = markedRows();
  const used = Object.keys(COLUMNS).filter((name) => reviewed.some(COLUMNS[name]));
  const lines = reviewed.map((row) => used.map((name) => csvCell(COLUMNS[name](row))));
  return BYTE_ORDER_MARK + [used, ...lines].map((cells) => `${cells.join(",")}\r\n`).join("");
}

function downloadExamples() {
  const file = new Blob([examplesCsv()], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: "examples.csv" }).click();
}
