// Strips of pictures, with their credits.

const FIRST_PICTURES = 6;

/** A strip's pictures, without those that the page had no room for. */
const picturesOf = (strip) => content.strips[strip].map((at) => content.pictures[at]).filter(Boolean);
const sourceOf = ({ origin, credit, imaginer }) => [origin, credit, imaginer].filter(Boolean).join(" · ");

function drawPicture(picture) {
  const source = sourceOf(picture);
  const src = `data:image/webp;base64,${picture.data}`;
  return make("img", { loading: "lazy", src, alt: source, title: source });
}

function drawCredits(pictures) {
  const credits = new Set(pictures.map((picture) => picture.credit || picture.imaginer));
  const sources = new Set(pictures.map(sourceOf));
  return make("details", { className: "credits", hidden: pictures.length === 0 },
    make("summary", {}, [...credits].join("; ")),
    make("ol", {}, [...sources].map((source) => make("li", {}, source))));
}

function drawStrip(caption, strip, most = FIRST_PICTURES) {
  const pictures = picturesOf(strip);
  const shown = pictures.slice(0, most);
  const hidden = pictures.length - shown.length;
  const missing = content.strips[strip].length - pictures.length;
  const showAll = () => {
    const whole = drawStrip(caption, strip, Infinity);
    figure.replaceWith(whole);
    whole.focus();
  };
  const more = button("link more", showAll, `+${hidden}`);
  more.ariaLabel = `Show ${counted(hidden, "more picture")}`;
  const figure = make("figure", { tabIndex: -1 },
    caption && make("figcaption", {}, caption),
    make("div", {},
      shown.map(drawPicture),
      hidden ? more : missing && span("quiet", `${missing} not in this page`)),
    drawCredits(shown));
  return figure;
}
