// One row, as a card.

const EFFECTS = {
  changed: "imagination changed it",
  fixed: "imagination fixed it",
  broke: "imagination broke it",
  wrong: "wrong with or without imagination",
  right: "right with or without imagination",
};

const spelled = (row, options) => namesOf(row, options).join(", ") || "no label";

function drawChange(row) {
  const { effect, before, after } = row.change;
  return span("chip changed", `${EFFECTS[effect]}: ${spelled(row, before)} → ${spelled(row, after)}`);
}

function verdictOf(row) {
  if (row.abstained) return "abstained";
  return { true: "right", false: "wrong" }[row.correct] ?? "";
}

function drawConfidence({ confidence, several, menu }) {
  const scope = several && menu.names.length > 1 ? " in the whole set of labels" : "";
  const title = "The chance that the answer is right, allowing that no option may fit";
  return make("span", { className: "quiet", title }, `${percent(confidence)} confident${scope}`);
}

function drawTags(row, terms) {
  const verdict = verdictOf(row);
  return make("p", { className: "tags" },
    make("bdi", { className: "quiet id" }, highlighted(row.id, terms)),
    isEmpty(row) ? span("chip", "empty text") : drawConfidence(row),
    row.word && span("chip", `sense of “${row.word}”`),
    row.attribute && span("chip", row.attribute),
    verdict && span(`chip ${verdict}`, verdict),
    fitsNoLabel(row) && span("chip", "no label"),
    row.right?.length === 0 && span("chip", "gold: no label"),
    row.change && drawChange(row));
}

/** The part of a card that a mark changes. */
function drawDecision(row, terms) {
  const mark = markOf(row);
  const idle = content.scorers.filter((_, scorer) => row.votes[scorer] === null);
  const offer = row.abstained ? `best guess: ${spelled(row, row.guess)}` : "answer";
  const actions = mark
    ? [
      span("chip reviewed", `${isCorrected(row) ? "corrected to" : "confirmed"}: ${spelled(row, mark)}`),
      button("link undo", () => undoMark(row), "Undo"),
    ]
    : button("confirm", () => confirmAnswer(row), `Confirm ${offer}`);
  return make("div", { className: "decision" },
    drawOptions(row, terms),
    drawOtherOptions(row),
    make("p", { className: "tags" },
      actions,
      idle.length && span("quiet", `no vote from ${idle.join(", ")}`)));
}

/** The terms of the search, for a text and for the fields beside it. */
function termsIn(view) {
  const inText = termsOf(view.search);
  return { inText, beside: view.textOnly ? [] : inText };
}

function drawCard(row, terms) {
  const strips = row.strips.map(([option, strip]) => drawStrip(row.menu.names[option], strip));
  const card = make("article", { className: `panel ${verdictOf(row)}`, tabIndex: 0 },
    make("div", {},
      drawTags(row, terms.beside),
      make("p", { className: "text", dir: "auto" }, markedText(row, terms.inText)),
      !isEmpty(row) && drawDecision(row, terms.beside)),
    strips.length && make("div", { className: "strips" }, strips));
  card.ariaLabel = `Row ${row.id}`;
  card.dataset.number = row.number;
  return card;
}

const cardOf = (row) => byId("rows").querySelector(`[data-number="${row.number}"]`);
const rowOf = (card) => rows[card.dataset.number];
