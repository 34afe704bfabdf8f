// Finds learners and skills by any words of their names.
"use strict";

const mostFound = 8;

// found lists what matches: first a name that is just what was typed, then those that start with it.
function found(query, all, names) {
  const matches = matcher(query), typed = folded(query);
  const closeness = (entry) => Math.max(...names(entry).map((name) => (name === query ? 3 : folded(name) === typed ? 2 : +folded(name).startsWith(typed))));
  const list = all.filter((entry) => matches(names(entry).join(" "))).map((entry) => [closeness(entry), entry]).sort(([a], [b]) => b - a);
  return { entries: list.map(([, entry]) => entry), closeness: list[0]?.[0] ?? 0 };
}

function results(query) {
  const kinds = [
    { noun: "learner", ...found(query, page.learners, (l) => [l.key, learnerName(l)]), link: (l) => fill(learnerLink(l), {}, [needBadge(l)]) },
    { noun: "skill", ...found(query, Object.values(page.skills), (s) => [s.name, s.key]), link: skillLink },
  ].filter(({ entries }) => entries.length).sort((a, b) => b.closeness - a.closeness);
  if (!kinds.length) return [note("Nothing in this page matches.")];
  return kinds.map(({ noun, entries, link }) => [
    note(entries.length > mostFound && `${mostFound} of `, countOf(entries.length, noun)),
    entries.slice(0, mostFound).map(link),
  ]);
}

function startSearch() {
  const box = byId("search"), list = byId("found");
  const close = () => list.replaceChildren();
  const update = () => {
    close();
    if (box.value.trim()) fill(list, {}, results(box.value.trim()));
  };
  fill(box, { input: update, focus: update }, []);
  fill(list, {
    // Safari gives a clicked link no focus, and would close the list under the pointer.
    mousedown: (event) => event.preventDefault(),
    click: ({ target }) => {
      if (!target.closest("a")) return;
      box.value = "";
      setTimeout(close);
    },
  }, []);
  fill(box.parentNode, {
    focusout: ({ relatedTarget }) => box.parentNode.contains(relatedTarget) || setTimeout(() => document.activeElement === box || close()),
    keydown: (event) => {
      const stops = [box, ...list.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing) return;
      if (step) {
        event.preventDefault();
        stops[stops.indexOf(event.target) + step]?.focus();
      } else if (event.key === "Enter" && event.target === box) {
        stops[1]?.click();
      } else if (event.key === "Escape") {
        box.focus();
        close();
      }
    },
  }, []);
  // The reader may have typed while the numbers were unpacked.
  update();
}
