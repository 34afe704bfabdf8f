// A table that can be sorted and filtered, and draws only the rows that are asked for.
"use strict";

const moreRows = 100;

const compare = (a, b) => (typeof a === "string" ? alphabet.compare(a, b) : a < b ? -1 : a > b ? 1 : 0);

// A column has a name, a cell(row) and a key(row) to sort by. The first names the row. Columns that are false are left out.
// groups maps a button's name to the rows that it keeps, and text(row) is what the filter box searches.
function table({ noun, columns, rows, first = 10, groups = {}, text, empty = "None." }) {
  columns = columns.filter(Boolean);
  const choices = Object.entries(groups).map(([name, keeps]) => ({ name, rows: rows.filter(keeps) }));
  let group = choices.find((choice) => choice.rows.length) ?? choices[0], query = "", sortBy, descending, limit = first, kept;

  const body = html("tbody", {}), status = html("span", { role: "status" });
  const more = html("button", { click: showMore }, "Show more");
  const headers = columns.map((column) => html("th", { scope: "col", class: column.kind ?? "" },
    html("button", { click: () => change(() => ([sortBy, descending] = [column, sortBy === column && !descending])) }, column.name)));
  const buttons = choices.map((choice) => html("button.choice", { click: () => change(() => (group = choice)) }, `${choice.name} `, faint(count(choice.rows.length))));
  const box = text && rows.length > first && html("input", { type: "search", placeholder: "Filter", "aria-label": `Filter the ${noun}s`, input: () => change(() => (query = box.value)) });

  function change(setting) {
    setting();
    kept = group?.rows ?? rows;
    if (query) {
      const matches = matcher(query);
      kept = kept.filter((row) => matches(text(row)));
    }
    if (sortBy) kept = kept.map((row) => [sortBy.key(row), row]).sort(([a], [b]) => (descending ? compare(b, a) : compare(a, b))).map(([, row]) => row);
    columns.forEach((column, i) => (headers[i].ariaSort = column !== sortBy ? null : descending ? "descending" : "ascending"));
    choices.forEach((choice, i) => (buttons[i].ariaPressed = choice === group));
    body.replaceChildren();
    show((limit = first));
  }

  function show(wanted) {
    while (body.children.length > wanted) body.lastChild.remove();
    fill(body, {}, kept.slice(body.children.length, wanted).map((row) =>
      html("tr", {}, columns.map((column) => html("td", { "data-label": column.name, class: column.kind ?? "" }, column.cell(row))))));
    const shown = body.children.length;
    more.hidden = shown === kept.length;
    grid.hidden = !shown;
    status.textContent = !shown ? (query ? "Nothing matches." : empty) : (more.hidden ? "" : `${count(shown)} of `) + countOf(kept.length, noun);
  }

  function showMore() {
    const next = limit;
    show((limit += moreRows));
    body.children[next].querySelector("a").focus({ preventScroll: true });
  }

  const grid = html("table", {}, html("thead", {}, html("tr", {}, headers)), body);
  change(() => {});
  return html("div.table.redraws", { redraw: ({ detail: onPaper }) => show(onPaper ? Infinity : limit) },
    (buttons.length > 0 || box) && html("div.tools", {}, buttons, box), grid, html("div.rest", {}, status, more));
}

// standingColumns give a mastery with the evidence behind it.
const standingColumns = () => [
  { name: "Mastery", cell: (s) => meter(s.mastery), key: (s) => s.mastery },
  { name: "Class", kind: "number", cell: (s) => `${s.skill.mastery}%`, key: (s) => s.skill.mastery },
  { name: "Right", kind: "number", cell: rightOf, key: (s) => s.right / s.answers },
  { name: "Last practice", cell: lastPractice, key: (s) => s.learner.day - s.idle },
  { name: "Due", cell: dueWords, key: dueDay },
];
