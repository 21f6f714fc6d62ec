// A click or a tap on a chart picks the nearest point. Plotly's own click event will not do: on a touch screen it
// fires twice, and with the point that was tapped before.

const REACH = 16; // pixels
const STILL = 8; // that the pointer may move without it being a drag

/** A horizontal bar is reached from anywhere in its row, and a column from anywhere above it. */
function nearestValue(chart, spec, { clientX: x, clientY: y }) {
  let [nearest, least] = [undefined, Infinity];
  for (const point of all(".point", chart)) {
    const { customdata, orientation } = point.closest(".trace").__data__[0].trace;
    const { left, right, top, bottom } = point.getBoundingClientRect();
    const across = orientation === "h" ? 0 : Math.abs(x - (left + right) / 2);
    const down = spec.marks ? 0 : Math.abs(y - (top + bottom) / 2);
    const isInReach = across < (right - left) / 2 + REACH && down < (bottom - top) / 2 + REACH;
    if (customdata && isInReach && Math.hypot(across, down) < least) {
      [nearest, least] = [customdata[point.__data__.i], Math.hypot(across, down)];
    }
  }
  return nearest;
}

let pressed = null;
addEventListener("pointerdown", (event) => (pressed = event.button ? null : event));
addEventListener("pointerup", (event) => {
  const chart = pressed?.target.closest(".chart");
  const spec = specs.get(chart);
  if (!spec?.picks || Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > STILL) return;
  const value = nearestValue(chart, spec, event);
  if (value !== undefined) holdingStill(chart.closest(".block"), () => pick(spec.picks, value));
});
