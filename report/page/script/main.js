// Unpacks the numbers, and shows the view that the address names.
"use strict";

const pageTitle = document.title;
const learnersByKey = new Map(), skillsByKey = new Map();

// The latest views are kept, so that Back returns to the same rows, place and link.
const visited = new Map(), keptViews = 30;
let current;

async function unpack() {
  const text = atob(byId("numbers").content.textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  byId("numbers").remove();
  page = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  page.learners.forEach((learner, rank) => learnersByKey.set(learner.key, Object.assign(learner, { rank })));
  for (const [position, skill] of Object.entries(page.skills)) skillsByKey.set(skill.key, Object.assign(skill, { position: +position }));
}

// An id may be typed into the address as it is, with a % of its own.
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// route returns the tab that an address belongs to, the address as links spell it, and what builds its view.
function route(hash) {
  const [, kind, spelled] = /^#(learner|skill)=(.*)$/.exec(hash) ?? [];
  if (kind) {
    const key = decoded(spelled), [entry, view] = kind === "learner" ? [learnersByKey.get(key), learnerView] : [skillsByKey.get(key), skillView];
    const missing = () => [heading("Not in this page"), html("p", {}, `This page has no ${kind} “`, html("bdi", {}, key), "”. Try the search box above.")];
    return [`#${kind}s`, addressOf(kind, key), entry ? () => view(entry) : missing];
  }
  const views = new Map([
    ...(page.learners.length ? [["#class", classView], ["#learners", learnersView]] : []),
    ["#skills", skillsView], ["#quality", () => [adopt("model")]],
  ]);
  const tab = views.has(hash) ? hash : views.keys().next().value;
  return [tab, tab, views.get(tab)];
}

function redraw(onPaper) {
  for (const element of current.element.querySelectorAll(".redraws")) element.dispatchEvent(new CustomEvent("redraw", { detail: onPaper }));
}

function show() {
  const [tab, address, build] = route(location.hash), previous = current;
  if (previous) previous.focus = previous.element.contains(document.activeElement) ? document.activeElement : null;
  current = visited.get(address) ?? { element: html("div", {}, build()), scroll: 0 };
  visited.delete(address);
  visited.set(address, current);
  if (visited.size > keptViews) visited.delete(visited.keys().next().value);

  byId("view").replaceChildren(current.element);
  redraw(false);
  for (const link of document.querySelectorAll("nav > a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  const title = current.element.querySelector("h2");
  document.title = `${title.textContent} · ${pageTitle}`;

  // The history marks the entries that were shown before, which are those that Back and Forward reach.
  const returning = history.state?.shown;
  history.replaceState({ shown: true }, "");
  if (previous) ((returning && current.focus) || title).focus({ preventScroll: true });
  scrollTo(0, returning ? current.scroll : 0);
}

unpack().then(() => {
  history.scrollRestoration = "manual";
  if (page.first && !location.hash) history.replaceState(null, "", addressOf("learner", page.first));
  show();
  startSearch();
  addEventListener("hashchange", show);
  addEventListener("scroll", () => (current.scroll = scrollY));
  addEventListener("resize", () => redraw(matchMedia("print").matches));
  addEventListener("beforeprint", () => redraw(true));
  addEventListener("afterprint", () => redraw(false));
});
