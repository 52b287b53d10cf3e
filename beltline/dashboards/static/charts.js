// The panels that Plotly draws.

import { box, legend, wallClock } from "./elements.js";

// Plotly reads some markup in its labels.
const plain = text => text.replace(/[&<>]/g, sign => `&#${sign.charCodeAt(0)};`);
const AXIS = { gridcolor: "#eceff3", zeroline: false, automargin: true, fixedrange: true };

function plot(body, traces, { panel, colours }, layout) {
  const chart = body.querySelector(".chart") ?? box("chart");
  if (!chart.isConnected) body.replaceChildren(chart, box("legend"));
  body.lastChild.replaceChildren(...legend(traces.map(trace => trace.meta), colours));
  const suffix = panel.unit === "%" ? "%" : ` ${panel.unit}`;
  const [along, values] = layout.lying ? ["yaxis", "xaxis"] : ["xaxis", "yaxis"];
  const units = panel.unit.length < 3 ? { ticksuffix: suffix } : { title: { text: panel.unit, font: { size: 11 } } };
  Plotly.react(
    chart,
    traces,
    {
      [along]: { ...AXIS, showgrid: false, ...layout.along },
      [values]: { ...AXIS, ...units, hoverformat: ",.2~f", exponentformat: "none", separatethousands: true, ...layout.values },
      barmode: "stack",
      hovermode: `${along[0]} unified`,
      showlegend: false,
      margin: { l: 8, r: 8, t: 8, b: 8 },
      font: { family: "Inter, system-ui, sans-serif", size: 11, color: "#5b6675" },
    },
    { displayModeBar: false, responsive: true },
  );
}

const total = rows => rows.reduce((sum, row) => sum + row.value, 0);
const byMetric = rows => [...Map.groupBy(rows, row => row.metric)];
const largestFirst = rows => byMetric(rows).sort(([, a], [, b]) => total(b) - total(a));
const timeAxis = ({ since, until }) => ({ type: "date", range: [since, until].map(wallClock) });

export function lines(body, rows, context) {
  const traces = byMetric(rows).map(([metric, points]) => {
    // A step without data breaks the line.
    const apart = (a, b) => a && b && Date.parse(b.time) - Date.parse(a.time) > 1500 * context.step_s;
    const broken = points.flatMap((point, n) => (apart(points[n - 1], point) ? [{ time: point.time }, point] : [point]));
    const alone = n => broken[n - 1]?.value == null && broken[n + 1]?.value == null;
    return {
      name: plain(metric),
      meta: metric,
      x: broken.map(point => wallClock(point.time)),
      y: broken.map(point => point.value ?? null),
      mode: "lines+markers",
      zorder: metric === "Raw" ? -1 : 0,
      marker: { size: broken.map((_, n) => (alone(n) ? 7 : 0)), opacity: 1, line: { width: 0 } },
      line: { color: context.colours[metric], width: 2, dash: { Limit: "dash", Raw: "dot", Low: "dot", High: "dot" }[metric] },
    };
  });
  const top = 1.08 * Math.max(1, ...rows.map(row => row.value));
  // Purity's axis reaches 100% and spans five points at least, or chance would look like a swing.
  const purity = { autorangeoptions: { include: [95, 100.4] } };
  const values = context.panel.name.startsWith("purity") ? purity : { range: [-0.03 * top, top] };
  plot(body, traces, context, { along: timeAxis(context), values });
}

const bar = (metric, colours) => ({ type: "bar", name: plain(metric), meta: metric, marker: { color: colours[metric] } });

export function stack(body, rows, context) {
  const traces = (context.panel.graded ? byMetric : largestFirst)(rows).map(([metric, points]) => ({
    ...bar(metric, context.colours),
    x: points.map(point => wallClock(point.time)),
    y: points.map(point => point.value),
    width: 900 * context.step_s,
    offset: 0,
  }));
  plot(body, traces, context, { along: timeAxis(context) });
}

function bars(body, rows, context, lying) {
  const [along, values] = lying ? "yx" : "xy";
  const traces = largestFirst(rows).map(([metric, points]) => ({
    ...bar(metric, context.colours),
    orientation: lying ? "h" : "v",
    [along]: points.map(point => plain(point.label)),
    [values]: points.map(point => point.value),
  }));
  const categoryarray = [...new Set(rows.map(row => plain(row.label)))];
  const order = { type: "category", categoryarray, autorange: lying ? "reversed" : true, ticklabelstandoff: 4 };
  plot(body, traces, context, { lying, along: order });
}

export const columns = (body, rows, context) => bars(body, rows, context, false);
export const rows = (body, rows, context) => bars(body, rows, context, true);
