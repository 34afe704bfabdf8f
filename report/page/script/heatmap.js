// Draws a learner's mastery after each answer.
"use strict";

const markSize = 8;

function mark(kind, x, y, style) {
  if (kind === "right") return svg("circle", { cx: x, cy: y, r: 3, style: `fill:${style}` });
  return stroke(kind === "wrong" ? `M${x - 3} ${y - 3}l6 6m0 -6l-6 6` : `M${x - 2.5} ${y - 2.5}h5v5h-5z`, style, { "stroke-width": 1.5 });
}

// marksFor has one mark for each answer where they fit, and else one for them all.
function marksFor(right, wrong, room) {
  if ((right + wrong) * markSize <= room) return [...Array(right).fill("right"), ...Array(wrong).fill("wrong")];
  return [right && wrong ? "mixed" : right ? "right" : "wrong"];
}

function drawHeatMap(learner, width) {
  const { rows, stride, days } = learner.heat, given = Math.ceil(learner.answers / stride);
  // A narrow figure has each name above its row, and joins columns until a mark fits in one.
  const narrow = width < 600, names = rows.map((row) => page.skills[row.skill].label);
  const left = margin + (narrow ? 0 : Math.max(...names.map((name) => textWidth(name))) + 8), room = width - margin - left;
  const joined = Math.ceil((given * (markSize + 1)) / room), columns = Math.ceil(given / joined), cellWidth = room / columns;
  const cellHeight = narrow ? 18 : 23, rowHeight = narrow ? 38 : 24;
  const endOf = (column) => Math.min((column + 1) * joined, given);
  const answersBy = (column) => Math.min(endOf(column) * stride, learner.answers);
  const dayAt = (column) => days && dayName(learner.day - days[endOf(column) - 1]);

  const about = [
    stride * joined > 1 ? `A column spans ${countOf(stride * joined, "answer")}; its marks are not in order.` : "A column is one answer.",
    rows.length < learner.skill.length && `${rows.length} of ${count(learner.skill.length)} skills: the weakest, and the most practised.`,
  ].filter(Boolean);
  const sample = (kind) => (x, y) => mark(kind, x + 4, y, page.palette.ink);
  const scale = (x, y) => [label(x, y + 4, "0%"), page.palette.shades.map((shade, i) => svg("rect", { x: x + 22 + i, y: y - 5, width: 2, height: 10, fill: shade }))];
  const [parts, top] = heads(width, `Mastery over time: ${clipped(learnerName(learner))}`, narrow ? about : [about.join(" ")],
    [["100% mastery", scale, 124], ["right", sample("right"), 8], ["wrong", sample("wrong"), 8], ...(stride * joined > 1 ? [["both", sample("mixed"), 8]] : [])]);

  const spots = rows.map((row, i) => {
    const y = top + (i + 1) * rowHeight - cellHeight, unmet = given - row.mastery.length, marks = [];
    parts.push(narrow ? label(left, y - 4, names[i], "ink", squeezed(names[i], room)) : label(left - 8, y + 16, names[i], "ink", { "text-anchor": "end" }));
    parts.push(stroke(`M${left} ${y + cellHeight / 2}h${room}`, page.palette.rule));
    const cells = Array.from({ length: columns }, (_, column) => {
      const from = Math.max(0, column * joined - unmet), to = Math.max(0, endOf(column) - unmet), mastery = row.mastery[to - 1];
      const [right, wrong] = [row.right, row.wrong].map((counts) => counts.slice(from, to).reduce((sum, n) => sum + n, 0));
      const box = { x: left + column * cellWidth, y, width: cellWidth, height: cellHeight };
      if (to) parts.push(svg("rect", { ...box, fill: page.palette.shades[mastery], "shape-rendering": "crispEdges" }));
      marks.push(marksFor(right, wrong, cellWidth).map((kind, n, all) =>
        mark(kind, box.x + cellWidth / 2 + (n - (all.length - 1) / 2) * markSize, y + cellHeight / 2, mastery > 56 ? "#fff" : "#000")));
      const words = () => [
        `${page.skills[row.skill].name}: ${to ? `${mastery}%` : "not yet practised"}`,
        `After answer ${count(answersBy(column))}${days ? `, ${dayAt(column)}` : ""}`,
        right + wrong > 0 && `${rightOf({ right, answers: right + wrong })} right here`,
      ].filter(Boolean).join("\n");
      return { ...box, words };
    });
    parts.push(marks);
    return cells;
  });

  const bottom = top + rows.length * rowHeight, every = Math.ceil(90 / cellWidth);
  for (let column = Math.floor((every - 1) / 2); column < columns; column += every) {
    const x = left + (column + 0.5) * cellWidth, centred = { "text-anchor": "middle" };
    if (x + 38 > width) break;
    parts.push(stroke(`M${x} ${bottom}v4`, page.palette.muted), label(x, bottom + 17, count(answersBy(column)), "ink", centred));
    if (days) parts.push(label(x, bottom + 32, dayAt(column), "muted", { ...centred, "font-size": 11.5 }));
  }
  const height = bottom + (days ? 60 : 45);
  parts.push(label(left + room / 2, height - margin, "Answers given", "muted", { "text-anchor": "middle" }));
  return { parts, height, spots };
}

const heatMapFigure = (learner) => figure({
  file: `mastery-${learner.key}`, name: "Mastery over time", paperWidth: 960, draw: (width) => drawHeatMap(learner, width),
  caption: "A row starts at its skill's first practice, and answers on other skills move it too. Point at a cell, or use the arrow keys, for its value.",
});
