// The panels that are text: tables, rows of figures, and the lines' cards.

import { box, clock, element, isTime, number, swatch } from "./elements.js";

const TONED = ["Status", "State", "Verdict"];
const toneOf = (word, plant) => Object.keys(plant.words).find(tone => plant.words[tone].includes(word));
const spanOf = seconds => (seconds % 60 ? `${seconds} s` : `${seconds / 60} min`);
const decimals = column => (column.every(value => Number.isInteger(value ?? 0) || Math.abs(value) >= 1000) ? 0 : 1);

function cell(name, value, { plant, colours }, column = [value]) {
  if (value == null) return "";
  if (typeof value === "number") return number(value, name.endsWith("%") ? 2 : decimals(column));
  if (isTime(value)) return clock(value, plant.time_zone);
  const tone = TONED.includes(name) && toneOf(value, plant);
  if (tone) return element("span", { className: `pill ${tone}` }, value);
  if (name === "Material") return element("span", {}, swatch(colours[value]), value);
  return value;
}

const filled = rows => Object.keys(rows[0]).filter(name => rows.some(row => row[name] != null));

export function table(body, rows, context) {
  const names = filled(rows);
  const styles = names.map(name => {
    if (name.includes(", ") || rows.some(row => typeof row[name] === "number")) return "number";
    return rows.some(row => row[name]?.length > 32) ? "prose" : "";
  });
  const line = (tag, content) =>
    element("tr", {}, ...names.map((name, n) => element(tag, { className: styles[n] }, content(name))));
  const columns = new Map(names.map(name => [name, rows.map(row => row[name])]));
  const lines = rows.map(row => line("td", name => cell(name, row[name], context, columns.get(name))));
  body.replaceChildren(element("table", {}, line("th", name => name), ...lines));
}

export function stats(body, [row], context) {
  const figures = filled([row]).map(name => {
    const [label, unit] = name.split(", ");
    const value = element("dd", {}, cell(name, row[name], context), unit && element("small", {}, unit));
    return box("", element("dt", {}, label), value);
  });
  body.replaceChildren(element("dl", {}, ...figures));
}

export function cards(body, rows, context) {
  body.replaceChildren(...rows.map(row => card(row, context)));
}

function card(row, context) {
  const [purity, low, high, raw, limit] = ["Purity", "Low", "High", "Raw", "Limit"].map(name => row[`${name}, %`]);
  const { plant, link, belts } = context;
  const note = (...texts) => box("note clip", texts.filter(Boolean).join(" · "));
  const [kgPerHour, alerts] = [row["Throughput, kg/h"], row["Open alerts"]];
  return element(
    "a",
    { className: `card ${toneOf(row.Status, plant)}`, href: link({ page: "line", line: row.Line }) },
    box("spread", element("h3", {}, row.Line), cell("Status", row.Status, context)),
    box(
      "spread",
      box("purity", purity == null ? "–" : number(purity, 1), purity != null && element("small", {}, "%")),
      box("note clip", `${row.Target.includes(", ") ? "purity" : row.Target} by ${row.By}, last ${spanOf(plant.window_s)}`),
    ),
    gauge(purity, low, high, limit),
    note(
      limit ? `Limit ${limit}%` : "No limit",
      low != null && `${number(low, 1)} to ${number(high, 1)}`,
      raw != null && `raw ${number(raw, 1)}`,
    ),
    belts.viewOf(row.Line) ?? box("belt probe note", "Raman probe"),
    box(
      "spread",
      note(
        kgPerHour != null ? `${number(kgPerHour, 0)} kg/h` : row.Objects && `${number(row.Objects)} objects`,
        row["As of"] && clock(row["As of"], plant.time_zone),
      ),
      alerts > 0 && element("span", { className: "pill bad" }, alerts === 1 ? "1 alert" : `${alerts} alerts`),
      cell("State", row.State, context),
    ),
  );
}

function gauge(purity, low, high, limit) {
  if (purity == null) return box("gauge");
  const least = Math.max(0, Math.min(low ?? purity, limit ?? 90) - 5);
  const at = pct => (100 * (pct - least)) / (100 - least);
  const mark = (className, pct, to) =>
    pct != null && element("span", { className, style: `left: ${at(pct)}%;${to ? `right: ${100 - at(to)}%` : ""}` });
  return box("gauge", mark("interval", low, high), mark("point", purity), mark("limit", limit));
}
