// A chart whose points have a depth, in `layout.meta`, turns when it is dragged or with the arrow keys.

const TURN_BY_PIXEL = 0.008; // radians
const TURN_BY_KEY = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };

function makeTurnable(chart, spec) {
  const [trace] = spec.data;
  const { annotations, meta } = spec.layout;
  const dots = trace.x.map((x, point) => [x, trace.y[point], meta.depths[point]]);
  const labels = annotations.map(({ x, y }, place) => [x, y, meta.label_depths[place]]);
  let [yaw, pitch] = [0, 0];
  let held = null;
  let frame = 0;

  function seen([x, y, z]) {
    const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
    return { x: x * Math.cos(yaw) + z * Math.sin(yaw), y: y * Math.cos(pitch) - depth * Math.sin(pitch) };
  }

  function turn(right, down) {
    yaw += right * TURN_BY_PIXEL;
    pitch += down * TURN_BY_PIXEL;
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      const places = dots.map(seen);
      Object.assign(trace, { x: places.map(({ x }) => x), y: places.map(({ y }) => y) });
      labels.forEach((label, place) => Object.assign(annotations[place], seen(label)));
      draw(chart);
    });
  }

  Object.assign(chart, { tabIndex: 0 }).style.touchAction = "pan-y";
  chart.addEventListener("pointerdown", (event) => (held = event));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (held = null));
  addEventListener("pointermove", (event) => {
    if (!held) return;
    turn(event.clientX - held.clientX, event.clientY - held.clientY);
    held = event;
  });
  chart.addEventListener("keydown", (event) => {
    if (event.key === "Home") turn(-yaw / TURN_BY_PIXEL, -pitch / TURN_BY_PIXEL);
    else if (event.key in TURN_BY_KEY) turn(...TURN_BY_KEY[event.key]);
    else return;
    event.preventDefault();
  });
}

for (const [element, spec] of specs) if (spec.layout?.meta?.depths) makeTurnable(element, spec);
