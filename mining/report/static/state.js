// The page's state: a string for each named control, and the elements that show or hide by it.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const specOf = (element) => JSON.parse(element.nextElementSibling.textContent);
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "on" : "") : control.value);
const controlOf = (name) => document.querySelector(`[data-control="${name}"]`);

const state = { cluster: "" };
const listeners = [];

function choose(name, value) {
  const control = controlOf(name);
  if (control.type === "checkbox") control.checked = Boolean(value);
  else control.value = value;
  state[name] = valueOf(control);
  announce(name);
}

/** As `choose`, but a second click on the chosen cluster lets go of it. */
function pick(name, value) {
  choose(name, name === "cluster" && state.cluster === String(value) ? "" : value);
}

function announce(name) {
  for (const element of all(`[data-needs="${name}"]`)) {
    const wanted = element.dataset.value;
    element.toggleAttribute("hidden", wanted === undefined ? !state[name] : wanted !== state[name]);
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
  const chosen = controlOf("cluster").selectedOptions[0].text;
  for (const scope of all(".scope")) {
    const follows = scope.closest(".block")?.dataset.follows === "cluster";
    scope.textContent = follows ? chosen : "All clusters";
    scope.classList.toggle("chosen", follows);
  }
  document.querySelector(".filter b").textContent = `cluster ${chosen}`;
}

/** Filtering folds cards and rows away, which must not move what the reader is looking at. */
function holdingStill(block, change) {
  const top = block?.getBoundingClientRect().top;
  change();
  if (block?.matches(".is-cards")) block.scrollIntoView();
  else if (block) scrollBy(0, block.getBoundingClientRect().top - top);
}

/** The cards if they are on the screen, or else the first block that is. None at the top of the page. */
function blockInView() {
  const barEnd = document.querySelector(".bar").getBoundingClientRect().bottom;
  const seen = all(".block").filter((block) => {
    const { top, bottom } = block.getBoundingClientRect();
    return block.checkVisibility() && bottom > barEnd && top < innerHeight;
  });
  return scrollY ? (seen.find((block) => block.matches(".is-cards")) ?? seen[0]) : undefined;
}

function focusCard(card) {
  if (!card.checkVisibility()) unfoldCards();
  card.querySelector("h3 button").focus();
}

function unfoldCards() {
  document.querySelector(".is-cards").classList.add("unfolded");
  announce("cards");
}

for (const control of all("[data-control]")) {
  const name = control.dataset.control;
  state[name] = valueOf(control);
  control.addEventListener("input", () =>
    holdingStill(control.closest(".block") ?? blockInView(), () => {
      state[name] = valueOf(control);
      announce(name);
    }),
  );
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-sets]");
  if (!button) return;
  const name = button.dataset.sets;
  const card = document.querySelector(`.card[data-cluster="${state.cluster}"]`);
  holdingStill(button.closest(".block") ?? blockInView(), () => pick(name, button.value));
  if (name !== "cluster") controlOf(name).closest(".block").scrollIntoView({ block: "nearest" });
  if (button.matches(".back")) focusCard(card);
  else if (name !== "cluster" || button.hidden) controlOf(name).focus({ preventScroll: true });
});

document.querySelector(".more")?.addEventListener("click", () => {
  focusCard(all(".card").find((card) => !card.checkVisibility()));
});
