// Accuracy against the share answered. The template draws the line, and this moves the threshold.

/** The point whose share answered is nearest. Of equal points, the lowest threshold. */
function pointNear(answered) {
  const distance = (point) => Math.abs(point.answered - answered);
  return content.curve.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function drawThreshold(view) {
  if (!byId("curve")) return;
  const point = content.curve.find(({ threshold }) => threshold >= view.threshold);
  byId("marker").hidden = !point;
  byId("marker").style.setProperty("--answered", point?.answered);
  byId("marker").style.setProperty("--accuracy", point?.accuracy);
  byId("flag").textContent = `--abstain-below ${(point?.threshold ?? view.threshold) / 100}`;
  byId("promise").value = point
    ? `answers ${percent(point.answered, 1)} of these rows, and ${percent(point.accuracy, 1)} of those are right.`
    : "answers none of these rows.";
}

function startCurve() {
  byId("plot")?.addEventListener("click", ({ clientX }) => {
    const { left, width } = byId("plot").getBoundingClientRect();
    changeView({ threshold: pointNear((clientX - left) / width).threshold });
  });
}
