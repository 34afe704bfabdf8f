// The view of one learner.
"use strict";

// advice says in a sentence or two what to help with, and what to review next.
function advice(learner, standings) {
  const weak = troubles(learner).filter((s) => s.concern), named = weak.slice(0, 3), [lowest] = standings;
  const [next] = standings.filter((s) => s.due >= 0 && !isDue(s)).sort((a, b) => a.due - b.due);
  return html("p.advice", {},
    weak.length
      ? ["Help first with ", named.map((s, i) => [i > 0 && (i + 1 < named.length ? ", " : " and "), skillLink(s.skill), ` (${rightOf(s)} right)`]), "."]
      : [lowest.mastery < page.rules.weak ? "No skill counts as weak yet. " : "No skill is weak. ",
        isDue(lowest) ? "Practise the lowest next: " : "The lowest is ", skillLink(lowest.skill), ` (${lowest.mastery}%).`],
    next && [" The next to fall due is ", skillLink(next.skill), `, ${dueWords(next)}.`]);
}

function learnerView(learner) {
  const standings = standingsOf(learner), due = standings.filter(isDue).length;
  const neighbour = (step, words) => {
    const other = page.learners[learner.rank + step];
    return other && html("a", { href: addressOf("learner", other.key) }, words);
  };
  const title = titleBar([heading(html("bdi", {}, learnerName(learner))), needBadge(learner)],
    faint(`${count(learner.rank + 1)} of ${count(page.learners.length)} by need`), neighbour(-1, "Previous"), neighbour(1, "Next"));
  if (!standings.length) return [title, html("p.notice", {}, "None of this learner's answers has a skill, so there is no mastery to show.")];
  const away = page.today - learner.day;
  return [
    title,
    advice(learner, standings),
    tiles(
      ["Mean mastery", `${learner.mean}%`, `class, same skills: ${learner.classMean}%`],
      ["Right answers", rightOf(learner), share(learner.right, learner.answers)],
      ["Skills due", `${count(due)} of ${count(standings.length)}`, `${count(standings.filter((s) => s.concern).length)} of them weak`],
      page.clock !== "answers" && ["Last practice", dayName(learner.day), away ? `${countOf(away, "day")} before the log ends` : "the log's last day"],
    ),
    card("Skills, the most pressing first", table({
      noun: "skill", rows: [...standings].sort(gravestFirst), text: (s) => skillText(s.skill),
      groups: { All: () => true, Weak: (s) => s.concern, Due: isDue },
      columns: [{ name: "Skill", kind: "name", cell: (s) => [skillLink(s.skill), " ", concernBadge(s)], key: (s) => s.skill.name }, ...standingColumns()],
    })),
    learner.heat
      ? heatMapFigure(learner)
      : note("To stay quick, this page leaves out each learner's history. For this one's, run ", html("code", {}, "cldkt-gpu report DIR DATA --learner ID"), "."),
    html("div.grid", {}, learner.curves && curvesFigure(learner), html("div", {}, !page.forgets && note(noForgetting()), glossary())),
  ];
}
