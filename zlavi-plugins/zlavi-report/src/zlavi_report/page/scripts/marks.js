// The options that the reviewer says are right, by the row's number. The browser stores each row
// under a key of its own, so two tabs cannot overwrite each other's work. It stores no text.

const MARK_PREFIX = `zlavi-review-1:${content.digest}:`;
const marks = new Map();

/** A browser may forbid storage, or have none left. Marks then last until the page closes. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function loadMarks() {
  withStorage((storage) => {
    marks.clear();
    for (const key of Object.keys(storage).filter((one) => one.startsWith(MARK_PREFIX))) {
      marks.set(Number(key.slice(MARK_PREFIX.length)), JSON.parse(storage.getItem(key)));
    }
  });
}

const markOf = (row) => marks.get(row.number);

function setMark(row, options) {
  marks.set(row.number, options);
  withStorage((storage) => storage.setItem(MARK_PREFIX + row.number, JSON.stringify(options)));
}

function removeMark(row) {
  marks.delete(row.number);
  withStorage((storage) => storage.removeItem(MARK_PREFIX + row.number));
}

const markedRows = () => [...marks.keys()].sort((a, b) => a - b).map((number) => rows[number]);
const isCorrected = (row) => !sameOptions(markOf(row), row.guess);
