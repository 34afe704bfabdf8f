// Puts the page's numbers into words.
"use strict";

const dueNow = -1, dueNever = -2;
const stuckOnSkill = 2;
const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
const alphabet = new Intl.Collator("en", { numeric: true });

const count = (n) => n.toLocaleString("en");
const countOf = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const share = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const rightOf = ({ right, answers }) => `${count(right)} of ${count(answers)}`;
const points = (gap) => (gap < 0 ? `−${-gap}` : gap > 0 ? `+${gap}` : "0");
const dayName = (day) => (page.clock === "dates" ? dates.format(day * 864e5) : `day ${count(day + 1)}`);
const learnerName = ({ key }) => (/^\d+$/.test(key) ? `Learner ${key}` : key);

// folded is text as a search compares it: with no case, and no accents.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function matcher(query) {
  const wanted = folded(query).split(/\s+/).filter(Boolean);
  return (text) => {
    const plain = folded(text);
    return wanted.every((word) => plain.includes(word));
  };
}

// standing is one row of a learner's columns: where they stand on one skill.
const standing = (learner, i) => ({
  learner, skill: page.skills[learner.skill[i]], mastery: learner.mastery[i], concern: learner.concern[i],
  answers: learner.tried[i], right: learner.passed[i], idle: learner.idle[i], due: learner.due[i],
});
const standingsOf = (learner) => learner.skill.map((_, i) => standing(learner, i));

// dueDay also orders standings by how soon they are due.
const dueDay = ({ learner, due }) => (due === dueNow ? -Infinity : due === dueNever ? Infinity : learner.day + due);
const isDue = (s) => dueDay(s) < page.today;

function dueWords(s) {
  if (s.due === dueNow) return "now";
  if (s.due === dueNever) return faint(page.forgets ? "not in sight" : "no");
  return `${isDue(s) ? "since" : "by"} ${dayName(dueDay(s))}`;
}

function lastPractice({ learner, idle }) {
  if (page.clock !== "answers") return dayName(learner.day - idle);
  return idle ? `${countOf(idle, "answer")} ago` : "latest answer";
}

const needNames = { behind: "Behind", stuck: "Stuck", fine: "On track", unknown: "Too few answers" };
const needsHelp = ({ need }) => need === "behind" || need === "stuck";
const needBadge = ({ need }) => html(`span.badge.${need}`, {}, needNames[need]);

function concernBadge({ concern, answers }) {
  if (concern) return concern === stuckOnSkill ? html("span.badge.stuck", {}, "Stuck") : html("span.badge.weak", {}, "Weak");
  return answers < page.rules.skillAnswers && html("span.badge.unknown", {}, "Few answers");
}

const gravestFirst = (a, b) => b.concern - a.concern;

// troubles has the skills to help a learner with. One who has no weak skill gets their lowest.
function troubles(learner) {
  const all = standingsOf(learner), weak = all.filter((s) => s.concern).sort(gravestFirst);
  return weak.length ? weak : all.slice(0, 1);
}

function glossary() {
  const { weak, skillAnswers, stuck, behind, answers } = page.rules;
  const terms = {
    Mastery: "The model's estimate of the chance of a right answer to a new, typical question on a skill, as of the learner's last answer.",
    Weak: `A skill under ${weak}% after ${skillAnswers} answers or more.`,
    Behind: `A learner whose mean mastery is under ${weak}%, or ${behind} points or more under the class's on the same skills.`,
    Stuck: `Weak in a skill, and ${stuck} points or more under the class on it. Nobody is called behind or stuck on fewer than ${answers} answers in all.`,
    Due: `When mastery is at or under the target of ${page.target}%. Whoever is above the target is not called weak or behind.`,
  };
  return html("dl.glossary", {}, Object.entries(terms).map(([term, meaning]) => [html("dt", {}, term), html("dd", {}, meaning)]));
}
