// The views of every skill, and of who is weak in one.
"use strict";

const skillText = (skill) => `${skill.name} ${skill.key}`;

const skillsByNeed = () => Object.values(page.skills).sort((a, b) => b.weak - a.weak || a.right / a.answers - b.right / b.answers);

// bandBar shows how a skill's learners are spread, from the weakest band to the strongest.
function bandBar(skill) {
  const words = (n, i) => `${page.bands[i]}: ${countOf(n, "learner")}`;
  return html("div.bands", {}, skill.bands.map((n, i) => n > 0 && html("span", { title: words(n, i), style: `flex:${n};background:${page.palette.bands[i]}` })));
}

function skillColumns(link) {
  const traced = page.learners.length > 0, outOfLearners = (name, part) =>
    traced && { name, kind: "number", cell: (s) => `${count(s[part])} of ${count(s.learners)}`, key: (s) => s[part] };
  return [
    { name: "Skill", kind: "name", cell: link, key: (s) => s.name },
    outOfLearners("Weak learners", "weak"),
    traced && { name: "Class mastery", cell: (s) => (s.learners ? meter(s.mastery) : "–"), key: (s) => (s.learners ? s.mastery : Infinity) },
    outOfLearners("Under target", "due"),
    { name: "Answers", kind: "number", cell: (s) => count(s.answers), key: (s) => s.answers },
    { name: "Right", kind: "number", cell: (s) => share(s.right, s.answers), key: (s) => s.right / s.answers },
  ];
}

function skillsView() {
  const order = page.learners.length ? "Those in which the most learners are weak come first. Choose one to see who." : "The hardest first.";
  return [
    titleBar(heading("Every skill")),
    html("div.card", {}, note(order), table({ noun: "skill", rows: skillsByNeed(), first: 15, text: skillText, columns: skillColumns(skillLink) })),
    adopt("rankings"),
  ];
}

function skillView(skill) {
  const rows = page.learners.flatMap((learner) => {
    const i = learner.skill.indexOf(skill.position);
    return i < 0 ? [] : standing(learner, i);
  }).sort((a, b) => a.mastery - b.mastery || b.answers - a.answers);
  const title = titleBar(heading(html("bdi", {}, skill.name))), right = ["Right answers", share(skill.right, skill.answers), rightOf(skill)];
  if (!rows.length) return [title, tiles(right)];
  const key = skill.bands.map((n, i) => html("span", {}, html("span.swatch", { style: `background:${page.palette.bands[i]}` }), `${page.bands[i]}: `, html("b", {}, count(n))));
  return [
    title,
    tiles(
      ["Weak in it", `${count(skill.weak)} of ${countOf(skill.learners, "learner")}`, `${count(rows.filter((s) => s.concern === stuckOnSkill).length)} of them stuck`],
      ["Class mastery", `${skill.mastery}%`, `the target is ${page.target}%`],
      right,
    ),
    card("Learners by mastery", bandBar(skill), html("div.key", {}, key)),
    card("Who is weak in it", table({
      noun: "learner", rows, first: 20, text: (s) => s.learner.key,
      groups: { Weak: (s) => s.concern, Due: isDue, Everyone: () => true },
      columns: [
        { name: "Learner", kind: "name", cell: (s) => [learnerLink(s.learner), " ", concernBadge(s)], key: (s) => s.learner.key },
        ...standingColumns().filter((column) => column.name !== "Class"),
      ],
    })),
    glossary(),
  ];
}
