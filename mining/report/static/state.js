// The page's state: a string for each named control, and the elements that show or hide by it.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const specOf = (element) => JSON.parse(element.nextElementSibling.textContent);
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "on" : "") : control.value);
const controlOf = (name) => document.querySelector(`[data-control="${name}"]`);

const state = { cluster: "" };
const listeners = [];

function choose(name, value) {
  state[name] = controlOf(name).value = String(value);
  announce(name);
}

/** As `choose`, but a second click on the chosen cluster lets go of it. */
function pick(name, value) {
  choose(name, name === "cluster" && state.cluster === String(value) ? "" : value);
}

function announce(name) {
  for (const element of all(`[data-needs="${name}"]`)) {
    const wanted = element.dataset.value;
    element.hidden = wanted === undefined ? !state[name] : wanted !== state[name];
  }
  for (const output of all(`output[for="${name}"]`)) output.value = state[name];
  if (name === "cluster") showCluster();
  for (const listener of listeners) listener(name);
}

function showCluster() {
  document.body.classList.toggle("filtered", state.cluster !== "");
  for (const element of all("[data-cluster]")) {
    element.hidden = state.cluster !== "" && element.dataset.cluster !== state.cluster;
  }
  // Not every table is stored by cluster, so each view says which it shows.
  for (const scope of all(".scope")) {
    const follows = scope.closest(".block").dataset.follows === "cluster";
    scope.textContent = follows ? controlOf("cluster").selectedOptions[0].text : "All clusters";
    scope.classList.toggle("chosen", follows);
  }
}

/** Filtering folds the cards away, which must not move what the reader is looking at. */
function holdingStill(element, change) {
  const block = element.closest(".block");
  const top = block?.getBoundingClientRect().top;
  change();
  if (block?.matches(".is-cards")) block.scrollIntoView();
  else if (block) scrollBy(0, block.getBoundingClientRect().top - top);
}

for (const control of all("[data-control]")) {
  const name = control.dataset.control;
  state[name] = valueOf(control);
  control.addEventListener("input", () => {
    state[name] = valueOf(control);
    announce(name);
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-sets]");
  if (!button) return;
  const name = button.dataset.sets;
  holdingStill(button, () => pick(name, button.value));
  if (name !== "cluster") controlOf(name).closest(".block").scrollIntoView({ block: "nearest" });
  if (name !== "cluster" || button.hidden) controlOf(name).focus({ preventScroll: true });
});

document.querySelector(".more")?.addEventListener("click", ({ target }) => {
  target.closest(".block").classList.add("unfolded");
  announce("cards");
});
