// The address holds the reader's choices, as in "#trends&cluster=3", so that a view can be reloaded or shared.

const OPENING = { ...state };
let section = "";

function writeAddress() {
  const chosen = new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== OPENING[name]));
  const parts = [section, String(chosen)].filter(Boolean).join("&");
  history.replaceState(null, "", parts ? `#${parts}` : location.href.split("#")[0]);
}

/** A link to a section names no choice, and leaves them all as they are. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const names = Object.keys(OPENING).filter(controlOf);
  section = all("section").find(({ id }) => given.has(id))?.id ?? "";
  for (const name of names.some((each) => given.has(each)) ? names : []) {
    const value = given.get(name) ?? OPENING[name];
    const isOffered = [...(controlOf(name).options ?? [{ value }])].some((option) => option.value === value);
    if (isOffered && value !== state[name]) choose(name, value);
  }
  document.getElementById(section)?.scrollIntoView();
  writeAddress();
}

if (location.hash) readAddress();
addEventListener("hashchange", readAddress);
listeners.push(writeAddress);
