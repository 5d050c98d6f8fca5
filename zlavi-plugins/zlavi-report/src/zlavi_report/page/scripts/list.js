// The list of rows, one page at a time.

const PAGE_SIZE = 25;

/** What each order sorts by. */
const ORDERS = new Map([
  ["review", rows.map((row) => row.turn)],
  ["unsure", rows.map((row) => row.confidence ?? 2)], // An empty text comes last.
  ["sure", rows.map((row) => -(row.confidence ?? -1))],
]);

/** The numbers of the rows on all pages. */
let listed = [];
let pageNumber = 1;

function drawList(matching, view) {
  const keys = ORDERS.get(view.order);
  listed = keys ? matching.toSorted((a, b) => keys[a] - keys[b]) : matching;
  const pages = Math.max(Math.ceil(listed.length / PAGE_SIZE), 1);
  pageNumber = Math.min(Math.max(Math.floor(view.page) || 1, 1), pages);
  const start = (pageNumber - 1) * PAGE_SIZE;
  const shown = listed.slice(start, start + PAGE_SIZE);
  const terms = termsIn(view);
  byId("rows").replaceChildren(...shown.map((number) => drawCard(rows[number], terms)));
  byId("range").value = shown.length
    ? `${count(start + 1)}–${count(start + shown.length)} of ${count(listed.length)}`
    : "No rows";
  byId("previous").disabled = pageNumber === 1;
  byId("next").disabled = pageNumber === pages;
  all("#rows .text").forEach(scrollToFirstMark);
}

/** A long text scrolls within its card. */
function scrollToFirstMark(text) {
  const mark = text.querySelector("mark") ?? text.querySelector(".word");
  if (mark) text.scrollTop = mark.offsetTop - text.clientHeight / 2;
}

function focusCard(card) {
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

/** Show the first row, and above it as much of the filters as the window has room for. */
function scrollToList() {
  filterForm.scrollIntoView();
  const first = byId("rows").firstElementChild;
  if (first) focusCard(first);
}

/** Go to the row at this place in the list, on whichever page it is. */
function focusPlace(place) {
  const row = rows[listed[place]];
  if (!row) return;
  if (!cardOf(row)) changeView({ page: Math.floor(place / PAGE_SIZE) + 1 });
  focusCard(cardOf(row) ?? byId("rows"));
}

function turnPage(by) {
  changeView({ page: pageNumber + by });
  byId("rows").scrollIntoView();
}

function startList() {
  byId("previous").onclick = () => turnPage(-1);
  byId("next").onclick = () => turnPage(1);
  byId("skip").onclick = scrollToList;
  // The bar wraps in a narrow window, so only it knows how much of the list it hides.
  const keepClear = () => byId("rows").style.setProperty("--bar", `${byId("bar").offsetHeight}px`);
  new ResizeObserver(keepClear).observe(byId("bar"));
}
