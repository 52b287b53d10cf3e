// What is shown is named in the address, after the #, so that any view can be linked to.

import { Belts } from "./belts.js";
import * as charts from "./charts.js";
import { box, clock, element, legend, wallClock } from "./elements.js";
import * as tables from "./tables.js";

const REFRESH_MS = 3000;
const DRAW = { ...charts, ...tables };
const part = id => document.getElementById(id);

async function fetchJson(path, parameters) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error("Beltline does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const plant = await fetchJson("api/plant");
const belts = new Belts(plant.cameras, fetchJson);
const chosen = () => ({
  page: plant.dashboards[0].name,
  seconds: plant.simulated ? "300" : "900",
  until: "",
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});
const link = changes => `#${new URLSearchParams({ ...chosen(), ...changes })}`;
const go = changes => location.assign(link(changes));
let shown; // the view on screen, with its timer

function show() {
  const view = chosen();
  const dashboard = plant.dashboards.find(each => each.name === view.page) ?? plant.dashboards[0];
  if (!dashboard.lines.includes(view.line)) view.line = dashboard.lines[0];
  part("line").replaceChildren(...dashboard.lines.map(line => new Option(line, line)));
  document.title = `${dashboard.title} · ${plant.name} · Beltline`;
  part("title").textContent = dashboard.by_line ? `${dashboard.title}: ${view.line}` : dashboard.title;
  part("tabs").replaceChildren(
    ...plant.dashboards.map(each =>
      element("a", { href: link({ page: each.name }), ariaCurrent: each === dashboard ? "page" : null }, each.title),
    ),
  );
  for (const name of ["line", "seconds", "until"]) part(name).value = view[name];
  part("by-line").hidden = !dashboard.by_line;
  part("by-time").hidden = !dashboard.by_time;
  part("live").ariaPressed = !view.until;

  belts.clear();
  document.querySelectorAll(".chart").forEach(Plotly.purge);
  const sections = dashboard.panels.map(section);
  const belt = dashboard.name === "line" && belts.viewOf(view.line);
  if (belt) {
    const note = "The latest objects, coloured by material.";
    sections.splice(1, 0, section({ name: "belt", title: "Belt", kind: "picture", width: 12, note }));
    sections[1].lastChild.append(belt, box("legend"));
  }
  part("panels").replaceChildren(...sections);
  clearTimeout(shown?.timer);
  refresh((shown = { view, dashboard }));
}

function section({ name, title, kind, width, note }) {
  const properties = { id: `panel-${name}`, className: kind, style: `--width: ${width}` };
  const heading = [element("h2", {}, title), element("span", { className: "note" }, note)];
  return element("section", properties, ...heading, box("body"));
}

async function refresh(showing) {
  const { view, dashboard } = showing;
  const startedMs = performance.now();
  if (!document.hidden || !showing.drawn) {
    const answer = await fetchJson(`api/dashboards/${dashboard.name}`, view).catch(error => error);
    if (showing !== shown) return;
    document.body.classList.toggle("outdated", answer instanceof Error);
    if (answer instanceof Error) notify("bad", `${answer.message} What is shown may be out of date.`);
    else draw(showing, answer);
  }
  // A long range changes slowly, and costs more.
  const restMs = view.seconds > 3600 ? 10 * (performance.now() - startedMs) : 0;
  showing.timer = setTimeout(refresh, REFRESH_MS + restMs, showing);
}

function draw(showing, answer) {
  const { view, dashboard } = showing;
  belts.colours = answer.colours;
  for (const panel of dashboard.panels) {
    const { rows, colours } = answer.panels[panel.name];
    const body = part(`panel-${panel.name}`).lastChild;
    // A table that has not changed keeps the reader's selection.
    const content = JSON.stringify(rows);
    if (panel.kind === "table" && body.content === content) continue;
    body.content = content;
    if (rows.length) {
      DRAW[panel.kind](body, rows, { ...answer, plant, panel, colours, link, belts });
    } else {
      body.querySelectorAll(".chart").forEach(Plotly.purge);
      const words = panel.empty.split("`").map((text, n) => (n % 2 ? element("code", {}, text) : text));
      body.replaceChildren(element("p", { className: "empty" }, ...words));
    }
  }
  if (part("panel-belt")) {
    const materials = new Set([...answer.panels.materials.rows.map(row => row.Material), ...belts.materialsOn(view.line)]);
    part("panel-belt").querySelector(".legend").replaceChildren(...legend([...materials], answer.colours));
  }
  if (document.activeElement !== part("until")) part("until").value = wallClock(answer.until);
  part("open-alerts").hidden = !answer.open_alerts;
  part("open-alerts").textContent = `${answer.open_alerts} open ${answer.open_alerts === 1 ? "alert" : "alerts"}`;
  part("status").textContent = `Times are in ${plant.time_zone}`;
  showing.drawn = true;

  if (answer.has_data || !dashboard.by_time) return notify();
  if (!answer.last_data) return notify("quiet", "No data has arrived yet. It will show here as soon as it does.");
  const until = wallClock(new Date(Date.parse(`${wallClock(answer.last_data)}Z`) + 1000).toISOString());
  notify(
    "warning",
    `Nothing was measured in this range. The latest data is from ${clock(answer.last_data, plant.time_zone)}.`,
    element("button", { onclick: () => go({ until }) }, "Go there"),
  );
}

function notify(tone, ...content) {
  Object.assign(part("notice"), { className: tone, hidden: !tone }).replaceChildren(...content);
}

part("plant").textContent = plant.name;
part("simulated").hidden = !plant.simulated;
for (const name of ["line", "seconds", "until"]) part(name).onchange = () => go({ [name]: part(name).value });
part("live").onclick = () => go({ until: "" });
addEventListener("hashchange", show);
show();
