// When things are drawn: what is in view first, the rest one at a time, and everything before printing.

const specs = new Map(all(".chart, .cloud").map((element) => [element, specOf(element)]));
const stale = new Set(specs.keys());
const PAUSE = 20; // milliseconds between two drawings out of view, in which the page answers the reader
let isWaiting = false;

const isShown = (element) => element.checkVisibility();

function isNear(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > -200 && top < innerHeight + 200;
}

function draw(element) {
  stale.delete(element);
  (element.matches(".cloud") ? drawCloud : drawChart)(element, specs.get(element));
}

function catchUp() {
  [...stale].filter((element) => isShown(element) && isNear(element)).forEach(draw);
  const isBehind = [...stale].some(isShown);
  document.body.setAttribute("aria-busy", isBehind);
  if (!isBehind || isWaiting) return;
  isWaiting = true;
  setTimeout(() => {
    isWaiting = false;
    const next = [...stale].find(isShown);
    if (next) draw(next);
    catchUp();
  }, PAUSE);
}

function redrawAll() {
  for (const element of specs.keys()) stale.add(element);
  catchUp();
}

listeners.push((name) => {
  for (const [element, spec] of specs) {
    if ([spec.follows, spec.picks, spec.rankings?.control].includes(name)) stale.add(element);
  }
  catchUp();
});

const watcher = new IntersectionObserver(catchUp, { rootMargin: "200px" });
for (const element of specs.keys()) watcher.observe(element);

addEventListener("toggle", catchUp, true);

let pageWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (pageWidth !== document.body.clientWidth) redrawAll();
  pageWidth = document.body.clientWidth;
});

// A chart cannot follow the paper's width, so the page takes its printed layout first, with nothing folded away.
let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = all("details:not([open])");
  for (const fold of openedToPrint) fold.open = true;
  document.documentElement.classList.add("printing");
  [...specs.keys()].filter(isShown).forEach(draw);
});
addEventListener("afterprint", () => {
  for (const fold of openedToPrint) fold.open = false;
  document.documentElement.classList.remove("printing");
  redrawAll();
});

for (const button of all(".save")) {
  button.addEventListener("click", async () => {
    const element = button.closest(".block").querySelector(".chart, .cloud");
    if (stale.has(element)) draw(element);
    const href = await (element.matches(".cloud") ? cloudImage : chartImage)(element, specs.get(element));
    Object.assign(document.createElement("a"), { href, download: `${element.id}.png` }).click();
  });
}

catchUp();
