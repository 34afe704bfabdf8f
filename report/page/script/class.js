// The views of the class: who needs help, with what and by when; and every learner.
"use strict";

const week = 7, month = 30;

const dueSoon = (s) => !isDue(s) && dueDay(s) <= page.today + week;

function troubleList(learner) {
  const all = troubles(learner), shown = all.slice(0, 2);
  return shown.map((s) => html("div", {}, shortSkillLink(s.skill), ": ", faint(`${s.mastery}%, ${rightOf(s)} right`),
    s === shown[1] && all.length > 2 && [" ", faint(`(+${countOf(all.length - 2, "skill")})`)]));
}

function learnerTable(options) {
  const gap = (l) => l.mean - l.classMean, dueCount = (l) => standingsOf(l).filter(isDue).length;
  return table({
    noun: "learner", text: (l) => [l.key, ...troubles(l).map((s) => s.skill.name)].join(" "), ...options,
    columns: [
      { name: "Learner", kind: "name", cell: learnerLink, key: (l) => l.key },
      { name: "Need", cell: needBadge, key: (l) => l.rank },
      { name: "Mean mastery", cell: (l) => (l.skill.length ? meter(l.mean) : "–"), key: (l) => (l.skill.length ? l.mean : Infinity) },
      { name: "Vs class", kind: "number", cell: (l) => points(gap(l)), key: gap },
      { name: "Right", kind: "number", cell: rightOf, key: (l) => l.right / l.answers },
      page.clock !== "answers" && { name: "Last practice", cell: (l) => dayName(l.day), key: (l) => l.day },
      { name: "Skills due", kind: "number", cell: (l) => `${count(dueCount(l))} of ${count(l.skill.length)}`, key: dueCount },
      { name: "Weakest skills", kind: "words", cell: troubleList, key: (l) => troubles(l)[0]?.skill.name ?? "" },
    ],
  });
}

// fading has the skills that were above the target at a learner's last answer and fall to it within a month of the log's end.
function fading() {
  const list = [];
  for (const learner of page.learners) {
    learner.due.forEach((due, i) => due >= 0 && learner.day + due <= page.today + month && list.push(standing(learner, i)));
  }
  return list.sort((a, b) => dueDay(a) - dueDay(b));
}

function whenCard(rows) {
  return card("What to review, and by when",
    note(`Skills that a learner had above the target of ${page.target}%, and is forgetting. Days count from ${dayName(page.today)}, when the log ends.`),
    table({
      noun: "review", rows, first: 5, text: (s) => `${s.learner.key} ${s.skill.name}`, empty: "Nothing falls due then.",
      groups: { [`Within ${week} days`]: dueSoon, [`Within ${month} days`]: (s) => !isDue(s), Overdue: isDue },
      columns: [
        { name: "Learner", kind: "name", cell: (s) => learnerLink(s.learner), key: (s) => s.learner.key },
        { name: "Skill", kind: "words", cell: (s) => skillLink(s.skill), key: (s) => s.skill.name },
        ...standingColumns(),
      ],
    }));
}

function classView() {
  const inNeed = page.learners.filter(needsHelp), stuck = inNeed.filter((l) => l.need === "stuck").length;
  // After a short quiz a skill may be low for the class though nobody has answers enough to be weak in it.
  const toTeach = skillsByNeed().filter((skill) => skill.weak || (skill.learners && skill.mastery < page.rules.weak)), [hardest] = toTeach;
  const reviews = page.forgets ? fading() : [], soon = reviews.filter(dueSoon);
  const unknown = page.learners.filter((l) => l.need === "unknown").length;
  const groups = { All: needsHelp, Behind: (l) => l.need === "behind", "Only stuck": (l) => l.need === "stuck" };
  // A log may span several terms.
  const active = (l) => l.day >= page.today - month;
  if (!inNeed.every(active)) groups[`Active in the last ${month} days`] = active;
  return [
    titleBar(heading("The class")),
    tiles(
      ["Who needs help", `${count(inNeed.length)} of ${countOf(page.learners.length, "learner")}`, `${count(inNeed.length - stuck)} behind overall, ${count(stuck)} only stuck on a skill`],
      ["With what, above all", hardest ? shortSkillLink(hardest) : "No weak skill", hardest && `${countOf(hardest.weak, "learner")} weak in it; class mastery ${hardest.mastery}%`],
      page.forgets && [`To review by ${dayName(page.today + week)}`, countOf(new Set(soon.map((s) => s.learner)).size, "learner"), `${countOf(soon.length, "review")}, before a skill falls to ${page.target}%`],
    ),
    card("Who needs help now",
      note("The most in need first. ", html("a", { href: "#learners" }, "Everyone is ranked under Learners."), unknown > 0 && ` ${count(unknown)} gave too few answers to tell.`),
      learnerTable({ rows: inNeed, empty: "Nobody is behind or stuck.", groups })),
    html("div.grid", {},
      card("What to teach again", note("Those in which the most learners are weak come first."),
        table({ noun: "skill", rows: toTeach, first: 6, columns: skillColumns(shortSkillLink).slice(0, 3), empty: "Nobody is weak in any skill." })),
      adopt("spread")),
    page.forgets ? whenCard(reviews) : card("What to review, and by when", note(noForgetting(), ` A skill is due as long as it is at or under ${page.target}%.`)),
    glossary(),
  ];
}

const noForgetting = () => `${page.clock === "answers" ? "This log has no times" : "This model does not read the times of answers"}, so mastery does not change while a learner is away.`;

function learnersView() {
  const groups = { Everyone: () => true, "Need help": needsHelp, "On track": (l) => l.need === "fine", "Too few answers": (l) => l.need === "unknown" };
  return [titleBar(heading("Every learner")), html("div.card", {}, note("The most in need first."), learnerTable({ rows: page.learners, first: 50, groups })), glossary()];
}
