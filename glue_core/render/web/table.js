// <gb-table> sorts, searches, pages, ticks and folds its rows, and switches a heatmap's measure.
//
// The address is its only state: a control changes the address, and `arrange` then follows that.
// The dashboard and the static site share this script. html_table.py writes the markup.

const PAGE = 50; // rows
const MOST_UNPAGED = 200;
const ALL_PARTS = "All categories";
const MAIN_ROWS = "Main categories";

// The dashboard replaces this, because it keeps the history and must tell its server.
let writeAddress = (url, { keys, step }) => history[step ? "pushState" : "replaceState"](null, "", url);

// The present address with some keys changed. A list repeats its key, and an empty one removes it.
function addressWith(changes) {
  const url = new URL(location.href);
  for (const [key, values] of Object.entries(changes)) {
    url.searchParams.delete(key);
    [values].flat().forEach((value) => url.searchParams.append(key, value));
  }
  return url;
}

function arrangeTables() {
  document.querySelectorAll("gb-table:defined").forEach((table) => table.arrange());
}

class GlueboardTable extends HTMLElement {
  all(selector) {
    return [...this.querySelectorAll(selector)];
  }

  connectedCallback() {
    if (this.rows) return;
    this.body = this.querySelector(".gb-rows");
    this.rows = [...this.body.rows];
    this.pinned = this.all(".gb-pinned [data-key]");
    this.headings = this.all("th[data-places]"); // of a board
    this.sorters = this.all(".gb-sort"); // of a heatmap
    this.measures = JSON.parse(this.dataset.measures);
    this.measure = Object.keys(this.measures)[0];
    this.changes = new WeakMap(); // for each of its own links, what that changes in the address
    this.addEventListener("click", this.onClick);
    this.addEventListener("input", this.onInput);
    this.addEventListener("keydown", this.onArrow);
    this.addEventListener("keydown", this.onTab);
    this.arrange();
  }

  onClick(event) {
    const link = event.target.closest("a");
    const changes = this.changes.get(link);
    if (!changes || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (event.detail > 1) return; // a double click counts once
    this.change(changes, { step: !("rows" in changes) });
  }

  onInput({ target: input }) {
    if (input.type === "search") {
      this.change({ search: input.value || [], page: [] });
    } else if (input.name === "own") {
      this.change({ own: input.checked ? "true" : [], page: [] });
    } else if (input.type === "checkbox") {
      const key = input.closest("tr").dataset.key;
      const others = this.query.getAll("rows").filter((name) => name !== key);
      this.change({ rows: input.checked ? [...others, key] : others });
    }
  }

  // Up and Down move along a column of ticks, names or cells.
  onArrow(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const cell = event.target.closest("tbody :is(th, td)");
    if (!step || !cell || event.altKey) return;
    const targetIn = (row) => row.cells[cell.cellIndex]?.querySelector("input, a");
    const rows = this.all("tbody:not([hidden]) tr").filter(targetIn);
    const next = rows[rows.indexOf(cell.parentElement) + step];
    event.preventDefault();
    if (next) targetIn(next).focus();
  }

  // Tab goes from a ticked box through the tray, and then on along the box's row.
  onTab(event) {
    if (event.key !== "Tab") return;
    const links = this.all(".gb-tray a").filter((link) => !link.closest("[hidden]"));
    if (event.target.matches(".gb-tick :checked") && !event.shiftKey && links.length) {
      event.preventDefault();
      this.leftTick = event.target;
      links[0].focus();
    } else if (this.leftTick && event.target === links.at(event.shiftKey ? 0 : -1)) {
      if (event.shiftKey) event.preventDefault();
      this.leftTick.focus();
      this.leftTick = null;
    }
  }

  // A `step` is one that Back undoes.
  change(changes, { step = false } = {}) {
    const url = addressWith(changes);
    if (url.href === this.address && step) return;
    const before = new Set(this.matching);
    writeAddress(url, { keys: Object.keys(changes), step });
    this.arrange();
    const box = this.querySelector(".gb-scroll");
    if ("page" in changes || "order" in changes) box.scrollTop = 0;
    const unfolded = ("more" in changes || "open" in changes) && this.matching.find((row) => !before.has(row));
    if (unfolded && ("more" in changes || !unfolded.isConnected)) this.goTo(unfolded);
  }

  // Turn to a row's page, and scroll it to the middle of the box.
  goTo(row) {
    if (!row.isConnected) this.change({ page: Math.floor(this.matching.indexOf(row) / PAGE) + 1 });
    const box = this.querySelector(".gb-scroll");
    box.scrollTop = row.offsetTop - box.clientHeight / 2;
  }

  offer(link, changes) {
    this.changes.set(link, changes);
    link.href = addressWith(changes);
    link.dataset.own = ""; // the dashboard's script leaves it alone
  }

  arrange() {
    this.address = location.href;
    this.query = new URLSearchParams(location.search);
    this.showMeasure();
    const sorted = this.sorters.length ? this.sortedByModel() : this.sorted();
    this.matching = this.underTheirLeads(sorted.filter(this.filter()));
    const shown = this.paged(this.matching);
    const moved = shown.length !== this.body.rows.length || shown.some((row, n) => row !== this.body.rows[n]);
    if (moved) this.replaceRows(shown);
    if (this.headings.length) this.hideEmptyColumns(this.matching, [...shown, ...this.pinned]);
    this.showTicks([...shown, ...this.pinned]);
  }

  // Rows that stay in their order stay in the page, and keep the focus.
  replaceRows(shown) {
    const wanted = new Set(shown);
    [...this.body.rows].forEach((row) => wanted.has(row) || row.remove());
    let next = this.body.rows[0] ?? null;
    for (const row of shown) {
      if (row === next) next = next.nextElementSibling;
      else this.body.insertBefore(row, next);
    }
  }

  // The server gives each row its place in each column, or 0 if it has no value there.
  sorted() {
    const by = this.headings.find((th) => th.dataset.key === this.query.get("sort")) ?? this.headings[0];
    if (!by) return this.rows;
    const asked = this.query.get("order");
    const order = ["ascending", "descending"].includes(asked) ? asked : by.dataset.best;
    for (const heading of this.headings) {
      const reversed = order === "ascending" ? "descending" : "ascending";
      const next = heading === by ? reversed : heading.dataset.best;
      heading.ariaSort = heading === by ? order : null;
      this.offer(heading.firstElementChild, { sort: heading.dataset.key, order: next, page: [] });
    }
    return this.inOrder(by.dataset.places, order);
  }

  // A heatmap is sorted by the measure on show: lowest first, then highest first, then not at all.
  sortedByModel() {
    const by = this.sorters.find((link) => link.dataset.key === this.query.get("sort"));
    const order = this.query.get("order") === "descending" ? "descending" : "ascending";
    const onward = order === "ascending" ? { order: "descending" } : { sort: [], order: [] };
    for (const link of this.sorters) {
      link.parentElement.ariaSort = link === by ? order : null;
      this.offer(link, link === by ? onward : { sort: link.dataset.key, order: "ascending" });
    }
    this.classList.toggle("gb-flat", Boolean(by) && this.showsAllParts());
    if (!by) return this.rows;
    const rows = this.inOrder(this.measures[this.measure].places[by.parentElement.cellIndex], order);
    const isTotal = (row) => row.dataset.tags === "total";
    return [...rows.filter(isTotal), ...rows.filter((row) => !isTotal(row))];
  }

  inOrder(written, order) {
    const sign = order === "ascending" ? 1 : -1;
    const places = written.split(" ").map((place) => sign * place || Number.MAX_SAFE_INTEGER);
    return [...this.rows.keys()].sort((a, b) => places[a] - places[b]).map((n) => this.rows[n]);
  }

  // Unfolded rows follow the row that they fold into, unless all of a heatmap's are sorted as one list.
  underTheirLeads(rows) {
    if (this.classList.contains("gb-flat")) return rows;
    const keys = new Set(rows.map((row) => row.dataset.key));
    const byLead = Map.groupBy(rows, ({ dataset: row }) => (keys.has(row.parent) ? row.parent : ""));
    for (const row of rows) row.classList.toggle("gb-under", keys.has(row.dataset.parent));
    return (byLead.get("") ?? []).flatMap((row) => [row, ...(byLead.get(row.dataset.key) ?? [])]);
  }

  // Set the controls that choose rows, and give the test that a row must pass.
  filter() {
    const typed = this.query.get("search") ?? "";
    const words = typed.toLowerCase().trim().split(/\s+/).join(" ");
    const box = this.querySelector("[type=search]");
    if (box && box.value !== typed) box.value = typed;
    const toggle = this.querySelector("[name=own]");
    if (toggle) toggle.checked = this.query.get("own")?.toLowerCase() === "true";
    const opened = this.openGroups();
    const narrowed = Boolean((box && words) || toggle?.checked); // then nothing is folded away
    const more = this.showsMore(narrowed);
    const ticked = this.query.getAll("rows");
    const unfolded = (row) => (more || !row.tags?.includes("more")) && (!row.parent || opened.includes(row.parent));
    const passes = ({ dataset: row }) =>
      (!box || row.search.includes(words)) &&
      !(toggle?.checked && row.tags?.includes("published")) &&
      (narrowed || unfolded(row) || ticked.includes(row.key));
    this.classList.toggle("gb-narrowed", narrowed);
    if (this.pinned.length) this.pinned[0].parentElement.hidden = narrowed;
    const status = this.querySelector("[role=status]");
    if (status) status.textContent = this.rows.some(passes) || !words ? "" : `No model here matches “${typed.trim()}”.`;
    return passes;
  }

  showsMore(narrowed) {
    const more = this.query.get("more")?.toLowerCase() === "true";
    for (const link of this.all(".gb-show-more a")) {
      link.parentElement.hidden = narrowed;
      link.ariaExpanded = more;
      link.firstElementChild.textContent = more ? "Hide" : "Show";
      this.offer(link, more ? { more: [], page: [] } : { more: "true" });
    }
    return more;
  }

  showsAllParts() {
    return (this.query.get("detail") ?? this.dataset.detail) === ALL_PARTS;
  }

  openGroups() {
    const groups = [...new Set(this.rows.map((row) => row.dataset.parent).filter(Boolean))];
    const all = this.showsAllParts();
    const opened = all ? groups : groups.filter((group) => this.query.getAll("open").includes(group));
    this.showSwitch("detail", all ? ALL_PARTS : MAIN_ROWS, { open: [] });
    for (const row of groups.length ? this.rows : []) {
      const link = row.querySelector(".gb-fold");
      if (!link) continue;
      const isOpen = opened.includes(row.dataset.key);
      const open = groups.filter((group) => (group === row.dataset.key ? !isOpen : opened.includes(group)));
      link.ariaExpanded = isOpen;
      this.offer(link, this.headings.length ? { open } : { detail: MAIN_ROWS, open });
    }
    return opened;
  }

  showSwitch(key, current, more = {}) {
    for (const link of this.all(`.gb-switch [data-key=${key}]`)) {
      link.ariaCurrent = link.dataset.value === current ? "true" : null;
      this.offer(link, { [key]: link.dataset.value, ...more });
    }
  }

  paged(rows) {
    const pager = this.querySelector(".gb-pager");
    const last = Math.ceil(rows.length / PAGE);
    pager.hidden = rows.length <= MOST_UNPAGED || !this.headings.length;
    if (pager.hidden) return rows;
    const page = Math.min(Math.max(parseInt(this.query.get("page")) || 1, 1), last);
    pager.querySelector("span").textContent = `Page ${page} of ${last}`;
    pager.querySelectorAll("a").forEach((link, n) => {
      const to = [1, Math.max(page - 1, 1), Math.min(page + 1, last), last][n];
      link.ariaDisabled = to === page;
      this.offer(link, { page: to > 1 ? to : [] });
    });
    return rows.slice((page - 1) * PAGE, page * PAGE);
  }

  hideEmptyColumns(matching, inPage) {
    for (const heading of this.headings) {
      const n = heading.cellIndex;
      const empty = matching.length > 0 && matching.every((row) => row.cells[n].textContent === "–");
      for (const cell of [heading, ...inPage.map((row) => row.cells[n])]) cell.toggleAttribute("hidden", empty);
    }
  }

  showMeasure() {
    const names = Object.keys(this.measures);
    const name = names.includes(this.query.get("show")) ? this.query.get("show") : names[0];
    this.showSwitch("show", name);
    this.all("[data-measure]").forEach((tool) => (tool.hidden = tool.dataset.measure !== name));
    if (name === this.measure) return;
    this.measure = name;
    const { title, scale, legend, cells } = this.measures[name];
    this.querySelector(".gb-scroll").ariaLabel = title;
    this.querySelector(".gb-legend i").className = `gb-${scale}`;
    this.querySelector(".gb-legend span").textContent = legend;
    this.rows.forEach((row, n) =>
      cells[n].forEach(([text, hint, fill], place) => {
        const cell = row.cells[place + 1];
        (cell.querySelector("a") ?? cell).firstChild.data = text;
        cell.title = hint;
        cell.style.background = fill;
      }),
    );
  }

  // The tray has a part for one ticked row, for two and for more. Their blanks are filled here.
  showTicks(inPage) {
    const tray = this.querySelector(".gb-tray");
    if (!tray) return;
    const keys = this.query.getAll("rows");
    inPage.forEach((row) => (row.querySelector("input").checked = keys.includes(row.dataset.key)));
    const rows = keys.map((key) => this.rows.find((row) => row.dataset.key === key)).filter(Boolean);
    tray.hidden = !rows.length;
    this.offer(tray.querySelector("[data-clear]"), { rows: [] });
    for (const part of tray.querySelectorAll("[data-ticked]")) {
      part.hidden = Number(part.dataset.ticked) !== Math.min(rows.length, 3);
      const blanks = { a: rows[0]?.dataset.key, b: rows[1]?.dataset.key, count: rows.length, summary: rows[0]?.dataset.summary };
      part.querySelectorAll("[data-blank]").forEach((blank) => (blank.textContent = blanks[blank.dataset.blank]));
      if (part.hidden) continue;
      for (const link of part.querySelectorAll("a[data-names]")) {
        const url = new URL(link.href);
        link.dataset.names.split(" ").forEach((key, n) => url.searchParams.set(key, rows[n].dataset.key));
        link.href = url;
        link.hidden = Boolean(link.dataset.needs) && !rows[0].dataset.tags?.includes(link.dataset.needs);
      }
      this.offerHeatmap([...part.querySelectorAll("[data-heatmap]")], rows);
      for (const link of part.querySelectorAll("[data-rank]")) {
        const inRow = rows[0].querySelector("td a");
        link.hidden = !inRow;
        if (inRow) link.href = inRow.href;
      }
    }
  }

  // There is a link for each set of categories. Show the first that the most of these rows have.
  offerHeatmap(links, rows) {
    const tags = rows.flatMap((row) => row.dataset.tags?.split(" ") ?? []);
    const counts = links.map((link) => tags.filter((tag) => tag === link.dataset.heatmap).length);
    const best = counts.indexOf(Math.max(...counts, 1));
    links.forEach((link, n) => (link.hidden = n !== best));
    if (best < 0) return;
    const url = new URL(links[best].href);
    url.searchParams.delete("models");
    rows.forEach((row) => url.searchParams.append("models", row.dataset.key));
    links[best].href = url;
  }
}

if (!customElements.get("gb-table")) customElements.define("gb-table", GlueboardTable);
addEventListener("popstate", (event) => event.isTrusted && arrangeTables());
