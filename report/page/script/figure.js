// The frame of a figure that the browser draws, at the width that it has.
"use strict";

const margin = 10, lineHeight = 18;
const fontFamily = "Liberation Sans,Arial,Helvetica,sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(words, size = 12.5) {
  ruler.font = `${size}px ${fontFamily}`;
  return ruler.measureText(words).width;
}

// squeezed gives the attributes that narrow a text to its room, if it needs them.
const squeezed = (words, room, size) => (textWidth(words, size) > room ? { textLength: room, lengthAdjust: "spacingAndGlyphs" } : {});

// Colours go in a style, as in Go's figures, so that the dark theme finds them and a saved figure stays light.
const label = (x, y, words, colour = "ink", more = {}) => svg("text", { x, y, style: `fill:${page.palette[colour]}`, ...more }, words);
const stroke = (d, colour, more = {}) => svg("path", { d, fill: "none", style: `stroke:${colour}`, ...more });

// heads lays out a title, lines under it, and a key of [name, sample(x, y)]. It returns them with their height.
function heads(width, title, lines, key) {
  const room = width - 2 * margin;
  const parts = [label(margin, 26, title, "ink", { "font-size": 16, "font-weight": "bold", ...squeezed(title, room, 17.5) })];
  let y = 26, x = width;
  for (const line of lines) parts.push(label(margin, (y += lineHeight), line, "muted", squeezed(line, room)));
  for (const [name, sample, sampleWidth = 26] of key) {
    const needed = sampleWidth + 5 + textWidth(name);
    if (x + needed > width - margin) [x, y] = [margin, y + lineHeight];
    parts.push(sample(x, y - 4), label(x + sampleWidth + 5, y, name, "ink", squeezed(name, room - sampleWidth - 5)));
    x += needed + 16;
  }
  return [parts, y + 12];
}

// draw(width) returns the parts, their height, and rows of spots: { x, y, width, height, words() }.
// The pointer or the arrow keys pick a spot, whose words are then shown.
function figure({ file, name, caption, paperWidth, draw }) {
  const cursor = svg("rect", { class: "cursor" }), tip = html("output.tip", {});
  let spots = [], row = 0, column = Infinity, drawnWidth;

  function render(width) {
    const { parts, height, spots } = draw(width);
    const size = { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": fontFamily, "font-size": 12.5 };
    return [svg("svg", size, svg("rect", { width, height, style: "fill:#FFFFFF" }), parts), spots];
  }

  function redraw(width) {
    if (!width || width === drawnWidth) return;
    let picture;
    [picture, spots] = render((drawnWidth = width));
    drawing.replaceChildren(picture);
    hide();
  }

  function pick(toRow, toColumn) {
    row = Math.max(0, Math.min(toRow, spots.length - 1));
    column = Math.max(0, Math.min(toColumn, spots[row].length - 1));
    const { words, ...box } = spots[row][column];
    drawing.firstChild.append(fill(cursor, box, []));
    tip.textContent = words();
    tip.style.left = `${Math.max(0, Math.min(box.x + box.width / 2 - tip.offsetWidth / 2, drawnWidth - tip.offsetWidth))}px`;
    tip.style.top = `${box.y - tip.offsetHeight - 6}px`;
  }

  function hide() {
    cursor.remove();
    tip.textContent = "";
  }

  function point({ clientX, clientY }) {
    const { left, top } = drawing.getBoundingClientRect();
    let best = { away: 24 };
    spots.forEach((list, row) => list.forEach(({ x, y, width, height }, column) => {
      const away = Math.hypot(Math.max(0, Math.abs(clientX - left - x - width / 2) - width / 2), clientY - top - y - height / 2);
      if (away < best.away) best = { away, row, column };
    }));
    if ("row" in best) pick(best.row, best.column);
    else hide();
  }

  function move(event) {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], Home: [0, -Infinity], End: [0, Infinity] }[event.key];
    if (event.key === "Escape") hide();
    if (!step || event.altKey) return;
    event.preventDefault();
    pick(row + step[0], column + step[1]);
  }

  const drawing = html("div.drawing", {
    tabindex: 0, role: "application", "aria-label": `${name}. The arrow keys read its values.`,
    pointermove: point, pointerdown: point, keydown: move, blur: hide,
    pointerleave: ({ pointerType }) => pointerType === "mouse" && hide(),
    focus: () => drawing.matches(":focus-visible") && pick(row, column),
  });
  const element = html("figure.redraws", { "data-file": file, redraw: ({ detail: onPaper }) => redraw(onPaper ? paperWidth : drawing.clientWidth) },
    html("div.plot", {}, drawing, tip), html("figcaption", {}, html("span", {}, caption), byId("save").content.cloneNode(true)));
  element.forPaper = () => render(paperWidth)[0];
  return element;
}

// Users' ids may be of any length, and a title has one line.
function clipped(name, most = 30) {
  const letters = [...name];
  return letters.length <= most ? name : `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}
