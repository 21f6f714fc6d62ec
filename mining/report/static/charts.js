// Plotly charts, as the state of the page has them. `blocks.Chart` describes a spec's fields.

const THEME = JSON.parse(document.getElementById("theme").textContent);
const NARROW = 420;
const LABEL_SHARE = 0.52; // of a chart's width, that the names of its rows may take
const INK = THEME.layout.font.color;
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };

const plain = (text) => text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);

function tracesOf(spec) {
  const value = state[spec.follows];
  const patches = spec.cases[value] ?? spec.data;
  const order = spec.rankings.orders?.[value][state[spec.rankings.control]];
  return patches.map((patch, place) => {
    const base = spec.data[place];
    const trace = structuredClone({ ...base, ...patch, marker: { ...base.marker, ...patch.marker } });
    if (order) for (const key of ["x", "y"]) trace[key] = order.map((row) => trace[key][row]);
    const picked = trace.customdata?.flatMap((each, point) => (String(each) === state[spec.picks] ? [point] : []));
    if (spec.marks) trace.marker.color = trace.x.map((_, point) => (picked.includes(point) ? INK : trace.marker.color));
    else if (picked?.length) trace.selectedpoints = picked;
    return trace;
  });
}

/** Cut at its end to fit. Plotly would push its beginning out of the chart. */
function fitted(label, room) {
  const letters = [...label.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))];
  ruler.font = `12px ${FONT}`;
  if (ruler.measureText(letters.join("")).width <= room) return label;
  while (letters.length && ruler.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return plain(`${letters.join("").trimEnd()}…`);
}

function withFittedRows(axis, data, width) {
  if (axis?.type !== "category" && !axis?.ticktext) return axis;
  const tickvals = axis.tickvals ?? [...new Set(data.flatMap((trace) => trace.y))];
  const ticktext = (axis.ticktext ?? tickvals).map((label) => fitted(String(label), LABEL_SHARE * width));
  return { ...axis, tickmode: "array", tickvals, ticktext };
}

function figureOf(spec, width) {
  const data = tracesOf(spec);
  const layout = structuredClone({ ...spec.layout, ...(width < NARROW && spec.narrow), template: THEME, showlegend: false });
  layout.yaxis &&= withFittedRows(layout.yaxis, data, width);
  if (state[spec.picks]) layout.annotations &&= layout.annotations.filter(({ name }) => !name || name === state[spec.picks]);
  if (state[spec.follows] in spec.cases) layout.annotations = []; // they describe the whole corpus
  if (data.every((trace) => !trace.y.some((value) => value !== null))) {
    layout.annotations = [{ text: "None to show", xref: "paper", yref: "paper", x: 0.5, y: 0.5, showarrow: false }];
    layout.xaxis = layout.yaxis = { visible: false };
  }
  return { data, layout };
}

/** Drops each label that covers an earlier one or leaves the chart. */
function declutter(chart) {
  const frame = chart.getBoundingClientRect();
  const kept = [];
  const dropped = {};
  for (const label of all(".annotation", chart).sort((a, b) => a.dataset.index - b.dataset.index)) {
    const box = label.querySelector(".annotation-text-g").getBoundingClientRect();
    const whole = label.getBoundingClientRect(); // with its pointer
    const isInside = box.left >= frame.left && box.right <= frame.right && box.top >= frame.top;
    if (isInside && !kept.some((other) => overlap(whole, other))) kept.push(whole);
    else dropped[`annotations[${label.dataset.index}].visible`] = false;
  }
  if (Object.keys(dropped).length) Plotly.relayout(chart, dropped);
}

function drawChart(chart, spec) {
  const { data, layout } = figureOf(spec, chart.clientWidth);
  Plotly.react(chart, data, { ...layout, width: chart.clientWidth, height: chart.clientHeight }, CONFIG);
  declutter(chart);
}

/** With the title, the legend and the choice that the page shows around the chart. */
function chartImage(chart, spec) {
  const block = chart.closest(".block");
  const chosen = controlOf(spec.follows)?.selectedOptions?.[0];
  const title = block.querySelector("h3").textContent + (chosen?.value ? `: ${chosen.text}` : "");
  const size = { width: Math.max(chart.clientWidth, 840), height: chart.clientHeight + 70, scale: 2 };
  const layout = {
    ...chart.layout,
    yaxis: figureOf(spec, size.width).layout.yaxis,
    title: { text: plain(title), x: 0.01, font: { size: 16 } },
    showlegend: block.querySelector(".legend") !== null,
    margin: { l: 24, r: 56, t: 56, b: 24 },
  };
  return Plotly.toImage({ data: chart.data, layout }, { format: "png", ...size });
}
