// The filters, and their controls. Each count is what choosing it would list.

const filterForm = byId("filters");

// Filtering goes by row numbers, and reads these flat arrays: to visit the rows themselves takes
// several times as long.
const FLAGS = {
  wrong: rows.map((row) => row.correct === false),
  abstained: rows.map((row) => row.abstained),
  unlabelled: rows.map(fitsNoLabel),
  empty: rows.map(isEmpty),
};
const CONFIDENCES = rows.map((row) => (row.abstained || isEmpty(row) ? Infinity : row.confidence));

/** Filters that choose one value. Each holds the values under which a row is listed. */
const FACETS = {
  label: rows.map((row) => (row.menu.classes ? namesOf(row, row.chosen) : [])),
  gold: rows.map((row) => (row.menu.classes ? namesOf(row, row.right ?? []) : [])),
  pair: rows.map((row) => (row.pair === null ? [] : [`${row.pair}`])),
  imagination: rows.map((row) => (row.change ? ["changed", row.change.effect] : [])),
};

/** Filters that are on or off. */
const SWITCHES = [...Object.keys(FLAGS), "unsure", "reviewed"];

/** A test of whether the row of some number passes one of the view's filters. */
function testOf(key, view) {
  const threshold = view.threshold / 100;
  if (key === "unsure") return (number) => CONFIDENCES[number] < threshold;
  if (key === "reviewed") return (number) => marks.has(number);
  if (key in FLAGS) return (number) => FLAGS[key][number];
  return (number) => FACETS[key][number].includes(view[key]);
}

/** The numbers that pass the view's filters, other than `except`. */
function filtered(numbers, view, except) {
  const active = [...SWITCHES, ...Object.keys(FACETS)].filter((key) => view[key] && key !== except);
  return active.reduce((left, key) => left.filter(testOf(key, view)), numbers);
}

function countValues(numbers, facet) {
  const counts = new Map();
  for (const number of numbers) {
    for (const value of facet[number]) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

function drawSwitchCount(key, matching, view) {
  const passing = matching.filter(testOf(key, view));
  filterForm.elements[key].nextElementSibling.textContent = count(passing.length);
}

function drawFacetCounts(key, found, view) {
  const counts = countValues(filtered(found, view, key), FACETS[key]);
  for (const option of all("option[data-name]", filterForm.elements[key])) {
    option.textContent = `${option.dataset.name} (${count(counts.get(option.value) ?? 0)})`;
  }
  if (key === "label") drawLabelCounts(counts, view);
}

function drawFilters(found, matching, view) {
  for (const control of all("[name]", filterForm)) {
    const { name } = control;
    if (control.type === "checkbox") control.checked = Boolean(view[name]);
    else if (control.value !== view[name]) control.value = view[name];
    if (name in FACETS) drawFacetCounts(name, found, view);
    if (SWITCHES.includes(name)) drawSwitchCount(name, matching, view);
    if (name in NO_FILTERS) control.classList.toggle("active", Boolean(view[name]));
  }
  byId("clear").disabled = Object.keys(NO_FILTERS).every((key) => !view[key]);
}

function startFilters() {
  for (const [key, flags] of Object.entries(FLAGS)) {
    filterForm.elements[key].parentElement.hidden = !flags.includes(true);
  }
  let typingIn = null;
  const onEdit = ({ target }) => {
    const value = target.type === "checkbox" && !target.checked ? "" : target.value;
    if (value === currentView()[target.name]) return;
    changeView({ [target.name]: value }, { amend: target === typingIn });
    typingIn = ["search", "number"].includes(target.type) ? target : null;
  };
  filterForm.oninput = onEdit;
  filterForm.onchange = onEdit;
  filterForm.addEventListener("focusout", () => { typingIn = null; });
  filterForm.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => changeView(NO_FILTERS);
}
