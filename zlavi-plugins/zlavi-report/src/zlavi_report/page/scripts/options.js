// A row's options: what each scorer made of them, and the buttons that mark one as right.

const KEYED_OPTIONS = 9;
const FINDER_FROM = 8;

function scorerChip(scorer) {
  const name = content.scorers[scorer];
  return make("span", { className: `chip scorer-${scorer % 5}`, title: name }, name);
}

/** The options that show at first. A marked one comes last, so that no option's key changes. */
function listedOptions(row) {
  return [...new Set([...row.ranked.slice(0, row.listed), ...(markOf(row) ?? [])])];
}

function drawOption(row, option, { key, terms = [] } = {}) {
  const share = row.percents[row.ranked.indexOf(option)] ?? 0;
  const isChosen = row.chosen.includes(option);
  const isRight = row.right?.includes(option);
  const voters = [...row.votes.keys()].filter((scorer) => row.votes[scorer] === option);
  const pick = button("pick", () => pickOption(row, option),
    make("kbd", { ariaHidden: "true" }, key),
    span("label",
      make("bdi", {}, highlighted(row.menu.names[option], isChosen || isRight ? terms : [])),
      isRight && make("span", { className: "tick", role: "img", ariaLabel: "gold" }, " ✓")));
  pick.title = row.menu.descriptions[option] ?? "";
  pick.ariaPressed = Boolean(markOf(row)?.includes(option));
  return make("li", { className: isChosen ? "chosen" : "" },
    pick,
    make("progress", { max: 100, value: share, ariaHidden: "true" }),
    span("share", share ? `${share}%` : "<1%"),
    span("votes", voters.map(scorerChip)));
}

function drawOptions(row, terms) {
  const keyAt = (place) => place < KEYED_OPTIONS && `${place + 1}`;
  const draw = (option, place) => drawOption(row, option, { key: keyAt(place), terms });
  return make("ul", { className: "options" }, listedOptions(row).map(draw));
}

/** The other options, drawn once they are asked for, with a box that finds any option by name. */
function drawOtherOptions(row) {
  const listed = listedOptions(row);
  const others = row.menu.names.length - listed.length;
  if (others === 0) return null;
  const list = make("ul", { className: "options" });
  const finder = make("input", {
    type: "search", className: "pill", placeholder: "Find an option", ariaLabel: "Find an option",
    hidden: others < FINDER_FROM,
  });
  const fill = () => {
    const terms = termsOf(finder.value);
    const fits = (option) => terms.every((term) => term.test(row.menu.names[option]));
    const wanted = terms.length ? fits : (option) => !listed.includes(option);
    const likeliestFirst = [...new Set([...row.ranked, ...row.menu.names.keys()])];
    list.replaceChildren(...likeliestFirst.filter(wanted).map((option) => drawOption(row, option)));
  };
  finder.oninput = fill;
  const summary = make("summary", { onclick: fill }, counted(others, "more option"));
  return make("details", { className: "others" }, summary, finder, list);
}
