// Tables sort by any column, filter by text, and show their first rows until asked for more.

const FIRST_ROWS = 10;
const FEWEST_FOLDED = 3;
const FEWEST_FILTERED = 8;
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(a, b) {
  const [left, right] = [a, b].map((cell) => cell.dataset.sort ?? cell.textContent);
  const [x, y] = [left, right].map((value) => (value === "" ? -Infinity : Number(value)));
  const areNumbers = "sort" in a.dataset && !Number.isNaN(x) && !Number.isNaN(y);
  return areNumbers ? x - y || 0 : collator.compare(left, right);
}

const LONG_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

/** A date also matches as the rest of the page writes it: "Jun 2016" is found by "June 2016". */
function spellings(cell) {
  const { sort } = cell.dataset;
  const day = /^\d{4}-\d\d-\d\d$/.test(sort) ? `\n${sort}\nthe week of ${LONG_DAY.format(new Date(sort))}` : "";
  return (cell.textContent + day).toLowerCase();
}

function enliven(table) {
  const body = table.querySelector("tbody");
  const tools = table.querySelector(".tools");
  const [filter, status, more] = tools.children;
  const isShort = body.rows.length < FIRST_ROWS + FEWEST_FOLDED;
  let isUnfolded = isShort;

  function refresh() {
    const query = filter.value.trim().toLowerCase();
    let [matching, shown] = [0, 0];
    for (const row of body.rows) {
      const matches = !row.hidden && (!query || [...row.cells].some((cell) => spellings(cell).includes(query)));
      matching += matches;
      const isShown = matches && (isUnfolded || matching <= FIRST_ROWS || row.hasAttribute("aria-current"));
      shown += isShown;
      row.classList.toggle("folded", !isShown);
    }
    const { rest } = table.dataset;
    const reach = query && rest ? `. Only the ${body.rows.length} rows on this page were searched; the stored table “${rest}” has more.` : "";
    status.textContent = (matching ? `${shown} of ${matching}` : "No rows match") + reach;
    more.textContent = isUnfolded ? "Show fewer" : "Show all";
    more.hidden = isShort || matching <= FIRST_ROWS;
  }

  const headers = all("th", table);
  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : header.matches(".number");
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const order = (a, b) => compareCells(a.cells[column], b.cells[column]) * (descending ? -1 : 1);
      body.append(...[...body.rows].sort(order));
      refresh();
    }),
  );
  filter.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    isUnfolded = !isUnfolded;
    refresh();
    if (!isUnfolded) more.scrollIntoView({ block: "nearest" });
  });
  if (body.querySelector("[data-cluster], [data-needs]")) listeners.push(refresh);
  tools.hidden = body.rows.length < FEWEST_FILTERED;
  refresh();
}

all(".table").forEach(enliven);
