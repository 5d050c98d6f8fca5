// A group of many buttons takes one press of Tab, and the arrow keys move within it.

/** The button on the nearest line above (-1) or below (1), and on that line the nearest across. */
function buttonOnNextLine(buttons, from, direction) {
  const here = from.getBoundingClientRect();
  const placed = buttons.map((one) => {
    const { top, bottom, left } = one.getBoundingClientRect();
    const gap = direction > 0 ? top - here.bottom : here.top - bottom;
    return { one, gap, across: Math.abs(left - here.left) };
  });
  const beyond = placed.filter(({ gap }) => gap > -1);
  return beyond.sort((a, b) => a.gap + a.across / 100 - (b.gap + b.across / 100))[0]?.one;
}

const ARROWS = new Map([
  ["ArrowLeft", (buttons, from) => buttons[buttons.indexOf(from) - 1]],
  ["ArrowRight", (buttons, from) => buttons[buttons.indexOf(from) + 1]],
  ["ArrowUp", (buttons, from) => buttonOnNextLine(buttons, from, -1)],
  ["ArrowDown", (buttons, from) => buttonOnNextLine(buttons, from, 1)],
  ["Home", (buttons) => buttons[0]],
  ["End", (buttons) => buttons.at(-1)],
]);

function makeOneTabStop(group) {
  const buttons = all("button", group);
  const stopAt = (stop) => buttons.forEach((one) => { one.tabIndex = one === stop ? 0 : -1; });
  stopAt(buttons[0]);
  group.onkeydown = (event) => {
    if (!ARROWS.has(event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = ARROWS.get(event.key)(buttons, event.target) ?? event.target;
    stopAt(next);
    next.focus();
  };
}
