// Start the page, and draw it whenever the view changes.

function draw() {
  const view = currentView();
  const found = search(view);
  const matching = filtered(found, view);
  drawFilters(found, matching, view);
  drawThreshold(view);
  drawList(matching, view);
  drawProgress();
}

startReview();
startFilters();
startList();
startOverview();
startMatrix();
startCurve();
all("[data-arrows]").forEach(makeOneTabStop);
addEventListener("hashchange", draw);
draw();
