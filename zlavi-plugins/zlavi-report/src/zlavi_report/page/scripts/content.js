// The data of content.py. A row names an option by its place in the row's menu.

const content = JSON.parse(byId("content").textContent);
const { rows } = content;
const NUMBERS = rows.map((_, number) => number);

for (const [number, row] of rows.entries()) {
  row.number = number;
  row.menu = content.menus[row.menu];
  row.chosen = row.abstained ? [] : row.guess;
}

const isEmpty = (row) => row.confidence === null;
const fitsNoLabel = (row) => !isEmpty(row) && !row.abstained && row.chosen.length === 0;
const namesOf = (row, options) => options.map((option) => row.menu.names[option]);
const sameOptions = (some, others) => (
  some.length === others.length && some.every((option) => others.includes(option))
);
