// Confirming and correcting answers, by click or by key.

function showMark(row) {
  const card = cardOf(row);
  card.querySelector(".decision").replaceWith(drawDecision(row, termsIn(currentView()).beside));
  card.focus({ preventScroll: true });
  drawProgress();
}

function drawProgress() {
  const corrected = markedRows().filter(isCorrected).length;
  byId("progress").value = `${count(marks.size)} reviewed, ${count(corrected)} corrected`;
  byId("download").disabled = marks.size === 0;
  byId("forget").disabled = marks.size === 0;
  drawSwitchCount("reviewed", listed, currentView());
}

function confirmAnswer(row) {
  setMark(row, markOf(row) ?? row.guess);
  showMark(row);
}

/** With several labels to a row, this adds the option to the answer or takes it away. */
function pickOption(row, option) {
  const held = markOf(row) ?? row.guess;
  const toggled = held.includes(option) ? held.filter((one) => one !== option) : [...held, option];
  setMark(row, row.several ? toggled : [option]);
  showMark(row);
}

function undoMark(row) {
  removeMark(row);
  showMark(row);
}

const moveFrom = (row, by) => focusPlace(listed.indexOf(row.number) + by);

function pickAndMove(row, pick) {
  if (!pick) return;
  pick.click();
  if (!row.several) moveFrom(row, 1);
}

function openOtherOptions(row) {
  const others = cardOf(row).querySelector(".others");
  if (!others) return;
  if (!others.open) others.querySelector("summary").click();
  others.querySelector("input:not([hidden]), .pick").focus();
}

/** What a key does to the row that has the focus, or undefined if it does nothing. */
function actionOf({ key, target }, card) {
  const row = rowOf(card);
  if (key === "Escape") return () => card.focus();
  if (target.matches("input")) {
    return key === "Enter" ? () => pickAndMove(row, card.querySelector(".others .pick")) : undefined;
  }
  if (key === "j") return () => moveFrom(row, 1);
  if (key === "k") return () => moveFrom(row, -1);
  if (isEmpty(row)) return undefined;
  if (key === "u") return () => undoMark(row);
  if (key === "o") return () => openOtherOptions(row);
  if (/^[1-9]$/.test(key)) return () => pickAndMove(row, all(".decision > ul .pick", card)[key - 1]);
  if (key === "Enter" && target === card) {
    return () => {
      confirmAnswer(row);
      moveFrom(row, 1);
    };
  }
  return undefined;
}

function onRowKey(event) {
  const card = event.target.closest("article");
  if (!card || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionOf(event, card);
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move through rows, but not mark them unread.
  if (!event.repeat || ["j", "k"].includes(event.key)) action();
}

function resumeReview() {
  changeView({ order: "review", reviewed: "" });
  scrollToList();
  focusPlace(listed.findIndex((number) => !marks.has(number) && !isEmpty(rows[number])));
}

function forgetMarks() {
  if (!confirm(`Forget your review of ${counted(marks.size, "row")}?`)) return;
  markedRows().forEach(removeMark);
  draw();
}

function startReview() {
  loadMarks();
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(MARK_PREFIX)) return;
    loadMarks();
    draw();
  });
  byId("rows").onkeydown = onRowKey;
  for (const one of all(".review")) one.onclick = resumeReview;
  byId("download").onclick = downloadExamples;
  byId("forget").onclick = forgetMarks;
}
