// Finding words in rows, and marking them.

const MOST_MARKS = 200;

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A pattern for each word of the query, or for each phrase in double quotes. */
function termsOf(query) {
  const found = query.normalize("NFC").matchAll(/["“]([^"“”]*)["”]?|\S+/g);
  const terms = [...found].map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
  return terms.map((term) => new RegExp(literal(term).replace(/\s+/g, "\\s+"), "iu"));
}

/** The numbers of the rows that hold every term, in any order. */
function search({ search: query, textOnly }) {
  const terms = termsOf(query);
  const inLabels = (row, options, term) => namesOf(row, options).some((name) => term.test(name));
  const elsewhere = (row, term) => (
    term.test(row.id) || inLabels(row, row.chosen, term) || inLabels(row, row.right ?? [], term)
  );
  const holds = (row, term) => term.test(row.text) || (!textOnly && elsewhere(row, term));
  return terms.reduce((left, term) => left.filter((number) => holds(rows[number], term)), NUMBERS);
}

/** The text in pieces, with a <mark> around each term. */
function highlighted(text, terms) {
  if (terms.length === 0) return [text];
  const longestFirst = terms.map((term) => term.source).sort((a, b) => b.length - a.length);
  const pieces = [];
  let end = 0;
  for (const { 0: found, index } of text.matchAll(new RegExp(longestFirst.join("|"), "giu"))) {
    pieces.push(text.slice(end, index), make("mark", {}, found));
    end = index + found.length;
    if (pieces.length >= 2 * MOST_MARKS) break;
  }
  return [...pieces, text.slice(end)];
}

/** Where the word of a sense question stands: at its position, else whole, else inflected. */
function findWord({ text, word, position }) {
  if (!word) return null;
  if (position !== null) return [...text.matchAll(/\S+/g)][position];
  const start = `(?<!\\p{L})${literal(word)}`;
  const patterns = [`${start}(?!\\p{L})`, `${start}\\p{L}*`, literal(word)];
  return patterns.map((pattern) => new RegExp(pattern, "iu").exec(text)).find(Boolean);
}

/** A row's text in pieces, with the search's terms and the word in question marked. */
function markedText(row, terms) {
  const found = findWord(row);
  if (!found) return highlighted(row.text, terms);
  const { 0: word, index } = found;
  return [
    ...highlighted(row.text.slice(0, index), terms),
    span("word", highlighted(word, terms)),
    ...highlighted(row.text.slice(index + word.length), terms),
  ];
}
