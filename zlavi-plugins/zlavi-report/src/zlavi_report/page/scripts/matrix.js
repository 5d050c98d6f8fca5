// The confusion matrix. Only the cells that hold something exist, so 500 labels cost little.

const FEW_LABELS = 15;
// Two columns that are no label. Without them, a label could look better than it is.
const ABSTAINED = { head: "abstained", outcome: "got no answer" };
const UNSHOWN = { head: "other labels", outcome: "answered a label that is not shown" };

const briefly = new Intl.NumberFormat("en", { notation: "compact" }).format;

function showAllLabels() {
  byId("few").click();
  byId("few").focus();
}

/** The cells in the rows of these labels. Answers outside the labels share one cell in each row. */
function cellsAmong(labels) {
  const cells = [];
  const unshown = new Map();
  for (const cell of content.confusions.filter(({ right }) => labels.has(right))) {
    const { right, given, filters } = cell;
    if (given === null || labels.has(given)) {
      cells.push({ ...cell, given: given ?? ABSTAINED, onclick: () => listOnly(filters) });
    } else {
      const sum = unshown.get(right) ?? { right, given: UNSHOWN, rows: 0, share: 0, onclick: showAllLabels };
      unshown.set(right, { ...sum, rows: sum.rows + cell.rows, share: sum.share + cell.share });
    }
  }
  return [...cells, ...unshown.values()];
}

function cellKind({ right, given }) {
  if (given === ABSTAINED) return "abstained";
  return right === given ? "right" : "wrong";
}

function drawCell(cell, places) {
  const { right, given, share, onclick } = cell;
  const name = `${count(cell.rows)} of “${right}” ${given.outcome ?? `answered “${given}”`}`;
  const style = { "--row": places.get(right), "--column": places.get(given), "--share": share };
  const properties = { className: cellKind(cell), title: name, ariaLabel: name, onclick, style };
  return make("button", properties, briefly(cell.rows));
}

function drawHeads(className, labels) {
  const head = (label) => (label.head ? span("apart", label.head) : make("span", { title: label }, label));
  return make("div", { className, ariaHidden: "true" }, labels.map(head));
}

function drawMatrix(labels) {
  const cells = cellsAmong(new Set(labels));
  const apart = [UNSHOWN, ABSTAINED].filter((column) => cells.some((cell) => cell.given === column));
  const columns = [...labels, ...apart];
  const places = new Map(columns.map((label, place) => [label, place]));
  const placeOf = (cell) => places.get(cell.right) * columns.length + places.get(cell.given);
  cells.sort((a, b) => placeOf(a) - placeOf(b));
  byId("matrix").replaceChildren(make("div", {},
    make("div", { className: "corner" }),
    drawHeads("across", columns),
    drawHeads("down", labels),
    make("div", { className: "cells" }, cells.map((cell) => drawCell(cell, places)))));
  makeOneTabStop(byId("matrix"));
}

function startMatrix() {
  if (!byId("matrix")) return;
  const mistakes = content.confusions.filter((cell) => cell.right !== cell.given);
  const named = [...mistakes, ...content.confusions].flatMap((cell) => [cell.right, cell.given]);
  const confusedFirst = [...new Set(named)].filter((label) => label !== null);
  const few = byId("few");
  few.parentElement.hidden = confusedFirst.length <= FEW_LABELS;
  few.onchange = () => drawMatrix(confusedFirst.slice(0, few.checked ? FEW_LABELS : Infinity).sort());
  few.onchange();
}
