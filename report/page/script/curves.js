// Draws a learner's forgetting curves.
"use strict";

function drawCurves(learner, width) {
  const { hues, dashes, rule, muted } = page.palette, lastDay = page.daysAway.at(-1);
  const line = (i, d) => stroke(d, hues[i], { "stroke-width": 2, "stroke-dasharray": dashes[i % dashes.length]?.join(" ") ?? "none" });
  const [parts, top] = heads(width, `Forgetting: ${clipped(learnerName(learner))}`, [`From the last answer, on ${dayName(learner.day)}`],
    learner.curves.map(({ skill }, i) => [page.skills[skill].label, (x, y) => line(i, `M${x} ${y}h26`)]));
  const left = 50, right = width - 2 * margin, bottom = top + 210;
  const x = (days) => left + ((right - left) * days) / lastDay, y = (mastery) => bottom - 2 * mastery;

  for (let mastery = 0; mastery <= 100; mastery += 20) {
    parts.push(stroke(`M${left} ${y(mastery)}H${right}`, rule), label(left - 6, y(mastery) + 4, `${mastery}%`, "ink", { "text-anchor": "end" }));
  }
  for (let days = 0; days <= lastDay; days += 5) parts.push(label(x(days), bottom + 17, `${days}`, "ink", { "text-anchor": "middle" }));
  parts.push(stroke(`M${left} ${y(page.target)}H${right}`, muted), label(right, y(page.target) - 5, `target, ${page.target}%`, "muted", { "text-anchor": "end" }));
  parts.push(label((left + right) / 2, bottom + 35, "Days without practice", "muted", { "text-anchor": "middle" }));

  const spots = learner.curves.map(({ skill, mastery }, i) => {
    parts.push(line(i, "M" + page.daysAway.map((days, n) => `${x(days)} ${y(mastery[n])}`).join("L")));
    return page.daysAway.map((days, n) => ({
      x: x(days) - 4, y: y(mastery[n]) - 4, width: 8, height: 8,
      words: () => `${page.skills[skill].name}: ${mastery[n]}%\nAfter ${days < 1 ? countOf(24 * days, "hour") : countOf(days, "day")}`,
    }));
  });
  // The arrow keys go down the figure, and the weakest skill comes first.
  return { parts, height: bottom + 45, spots: spots.reverse() };
}

const curvesFigure = (learner) => figure({
  file: `forgetting-${learner.key}`, name: "Forgetting curves", paperWidth: 520, draw: (width) => drawCurves(learner, width),
  caption: "The weakest skills, and those that fall due next. A curve falls only as far as the training log shows forgetting.",
});
