// The data of content.py. A row names an option by its place in the row's menu.

const content = JSON.parse(byId("content").textContent);

/** A Row of rows.py, with its number and the options that it was really given. */
function unpackRow(fields, number) {
  const [
    id, text, word, position, attribute, menu, guess, several, abstained, confidence, right,
    correct, ranked, listed, percents, votes, strips, change, pair, turn,
  ] = fields;
  return {
    id, text, word, position, attribute, guess, several, abstained, confidence, right,
    correct, ranked, listed, percents, votes, strips, change, pair, turn,
    number, menu: content.menus[menu], chosen: abstained ? [] : guess,
  };
}

const rows = content.rows.map(unpackRow);
const NUMBERS = rows.map((row) => row.number);

const isEmpty = (row) => row.confidence === null;
const fitsNoLabel = (row) => !isEmpty(row) && !row.abstained && row.chosen.length === 0;
const namesOf = (row, options) => options.map((option) => row.menu.names[option]);
const sameOptions = (some, others) => (
  some.length === others.length && some.every((option) => others.includes(option))
);
