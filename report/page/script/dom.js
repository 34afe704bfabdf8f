// Builds elements. Nothing is parsed as HTML, so users' text stays text.
"use strict";

// page is the numbers that Go packed: see numbers.go.
let page;

// An attribute that is a function listens for the event of its name. Children that are false or null are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== false && child != null) element.append(child);
  return element;
}

// html("p.note", ...) is a paragraph of the class note.
function html(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes.length ? { class: classes.join(" "), ...attributes } : attributes, children);
}

const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);
const note = (...words) => html("p.note", {}, words);
const faint = (...words) => html("span.faint", {}, words);
const heading = (...words) => html("h2", { tabindex: -1 }, words);
const card = (title, ...content) => html("div.card", {}, html("h3", {}, title), content);
const tiles = (...list) => html("dl.tiles", {}, list.filter(Boolean).map(([name, value, more]) => html("div", {}, html("dt", {}, name), html("dd", {}, value), html("dd", {}, more))));
const printButton = () => html("button", { click: () => print() }, "Print");
const titleBar = (title, ...controls) => html("div.title", {}, title, html("div.controls", {}, controls, printButton()));

const addressOf = (kind, key) => `#${kind}=${encodeURIComponent(key)}`;
const learnerLink = (learner) => html("a", { href: addressOf("learner", learner.key) }, html("bdi", {}, learner.key));
const skillLink = (skill) => html("a", { href: addressOf("skill", skill.key) }, html("bdi", {}, skill.name));
const shortSkillLink = (skill) => html("a", { href: addressOf("skill", skill.key), title: skill.name }, html("bdi", {}, skill.label));

// meter is a mastery as a number and a bar.
function meter(mastery) {
  const bar = html("span", { style: `width:${mastery}%`, class: mastery < page.rules.weak ? "low" : "" });
  return html("span.meter", {}, html("b", {}, `${mastery}%`), html("span.track", {}, bar));
}

// drawn holds, by id, the sections that Go drew. They stay hidden until a view takes them in.
const drawn = Object.fromEntries([...document.querySelectorAll("main > section")].map((section) => [section.id, section]));
const adopt = (id) => Object.assign(drawn[id], { hidden: false });
