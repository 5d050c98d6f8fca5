// The panels above the list. They describe the whole run, and their numbers lead to the rows.

/** List exactly the rows that a number counts. */
function listOnly(filters) {
  changeView({ ...NO_FILTERS, ...filters });
  scrollToList();
}

function toggleLabel(label) {
  const wasChosen = currentView().label === label;
  changeView({ label: wasChosen ? "" : label });
  if (!wasChosen) scrollToList();
}

/** Beside each label's count, how many of its rows pass the other filters. */
function drawLabelCounts(counts, view) {
  for (const line of all("#labels tbody tr")) {
    const { label, rows: total } = line.dataset;
    const passing = counts.get(label) ?? 0;
    line.querySelector(".passing").textContent = passing < total ? `${count(passing)} of ` : "";
    line.querySelector("button").ariaPressed = view.label === label;
  }
}

function drawLabelPictures() {
  const shown = all("#labels [data-strip]").flatMap((cell) => {
    const pictures = picturesOf(cell.dataset.strip);
    cell.append(...pictures.map(drawPicture));
    return pictures;
  });
  byId("labels")?.append(drawCredits(shown));
}

function startOverview() {
  drawLabelPictures();
  for (const line of all("#labels tbody tr")) {
    line.querySelector("button").onclick = () => toggleLabel(line.dataset.label);
  }
  for (const one of all("[data-list]")) one.onclick = () => listOnly(JSON.parse(one.dataset.list));
}
