// Which rows are listed, and in what order. The address is the only place that holds this, so
// that Back, a reload and a bookmark all show the same.

const NO_FILTERS = {
  search: "", label: "", gold: "", pair: "", imagination: "",
  wrong: "", unsure: "", abstained: "", unlabelled: "", empty: "", reviewed: "",
};
const FIRST_VIEW = { ...NO_FILTERS, textOnly: "", threshold: "60", order: "", page: "1" };

function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(FIRST_VIEW).map(([key, value]) => [key, given.get(key) ?? value]);
  return Object.fromEntries(entries);
}

/** Change the view, and start at its first page. With `amend`, Back skips the view before. */
function changeView(changes, { amend = false } = {}) {
  const view = { ...currentView(), page: FIRST_VIEW.page, ...changes };
  const unusual = Object.entries(view).filter(([key, value]) => `${value}` !== FIRST_VIEW[key]);
  const hash = `#${new URLSearchParams(unusual)}`;
  if (amend || hash === (location.hash || "#")) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
  draw();
}
