// The browser's history: links add an entry, and the server's full address replaces the current one.
//
// Streamlit takes `popstate` as Back or Forward, and sends the server the address that it finds
// then. It goes on sending that address with every later click, so it is given a `_visit` id for
// that moment: the server reads an address only when the id is new. pages/shared/address.py is the
// other half. table.js comes before this script, and changes the address without asking the server.

const HOST_KEYS = ["embed", "embed_options"]; // Streamlit's own, which the server never sees
const MENU = "a[data-testid$='NavLink'], a[data-testid='stTopNavDropdownLink']";

let server = {}; // its last answer
let visit = ""; // the id of the last navigation
let waiting = null; // that navigation, until the server has drawn it
let unsent = new Set(); // the keys that a table has changed since the server last read the address
let leftByLink = false; // whether the last click may have put something else under the pointer
const places = new Map(); // how far each entry was scrolled

const all = (selector) => [...document.querySelectorAll(selector)];
const main = () => document.querySelector("[data-testid='stMain']");
const scrollers = () => [main(), ...all(".gb-scroll")].filter(Boolean);
const identity = (link) => `${link.dataset.changes.split(" ").at(-1)} ${link.textContent}`;
const newId = () => Math.random().toString(36).slice(2);

let entry = history.state?.entry ?? newId(); // the history entry on show

// Only this script writes the history. Streamlit would write the address of each page that it gets,
// also of one that comes late, when the user has gone Back and another entry is on show.
const { pushState, replaceState } = History.prototype;
const replace = (url) => replaceState.call(history, { entry }, "", url);
history.pushState = history.replaceState = () => {};

function ownQuery(search) {
  const query = new URLSearchParams(search);
  HOST_KEYS.forEach((key) => query.delete(key));
  query.sort();
  return query.toString();
}

function resolved(href) {
  const url = new URL(href, location.href);
  for (const [key, value] of new URLSearchParams(location.search)) {
    if (HOST_KEYS.includes(key) && !url.searchParams.has(key, value)) url.searchParams.append(key, value);
  }
  return url;
}

function leave() {
  if (!waiting) places.set(entry, scrollers().map((box) => [box.scrollLeft, box.scrollTop]));
}

function push(url) {
  leave();
  entry = newId();
  pushState.call(history, { entry }, "", url);
}

// `how.changes` lists the keys that are set, if the rest of the view stays. That keeps what a
// control, or another link, changed a moment earlier.
function ask(how) {
  const whole = !how.changes || (waiting && !waiting.changes);
  waiting = { ...how, changes: whole ? null : [...(waiting?.changes ?? []), ...how.changes, ...unsent] };
  unsent = new Set();
  visit = newId();
  document.documentElement.dataset.view = "asked";
  const address = location.href;
  const marked = new URL(address);
  marked.searchParams.set("_visit", visit);
  waiting.changes?.forEach((key) => marked.searchParams.append("_changes", key));
  replace(marked);
  dispatchEvent(new PopStateEvent("popstate"));
  replace(address);
}

// Back or Forward. Streamlit has already sent the address, but without an id.
function onTravel(event) {
  if (!event.isTrusted) return;
  leave();
  entry = history.state?.entry ?? newId();
  ask({ place: places.get(entry), top: true });
}

function open(url, how = {}) {
  if (url.href === location.href) return;
  push(url);
  ask({ top: !how.changes, ...how });
}

function withKeys(keys, from, url = new URL(location.href)) {
  for (const key of keys) {
    url.searchParams.delete(key);
    from.getAll(key).forEach((value) => url.searchParams.append(key, value));
  }
  return url;
}

function menuAddress(link) {
  const url = resolved(link.pathname);
  if (server.benchmark) url.searchParams.set("benchmark", server.benchmark);
  return url;
}

function onClick(event) {
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const link = event.target.closest?.("a[href]");
  const inMenu = link?.matches(MENU);
  const ours = inMenu || (link?.closest(".stHtml, .gb-box") && link.origin === location.origin && !link.target && !("own" in link.dataset));
  const button = event.target.closest?.("button[data-testid^='stBaseButton']");
  // The second half of a double click must not act again, or on what has taken the target's place.
  const repeated = event.detail > 1 && (button || leftByLink);
  if (event.detail <= 1) leftByLink = Boolean(button || link?.matches("[data-own]") || event.target.closest?.("[data-mark]"));
  if (!ours && !repeated) return;
  event.preventDefault();
  event.stopPropagation();
  if (repeated) return;
  const changes = link.pathname === location.pathname && link.dataset.changes?.split(" ");
  const toExamples = "toExamples" in link.dataset;
  leftByLink = !changes || toExamples;
  if (inMenu) {
    // Streamlit closes its menus on a click of its own, which it now never sees.
    const drawer = link.closest("[data-testid='stSidebar']");
    drawer?.querySelector("[data-testid='stSidebarCollapseButton'] button")?.click();
    const escape = new KeyboardEvent("keydown", { key: "Escape", bubbles: true });
    if (link.role === "menuitem") link.dispatchEvent(escape);
    open(menuAddress(link));
  } else if (changes) {
    const focus = identity(link); // the link is about to be drawn anew
    open(withKeys(changes, new URL(link.href).searchParams), { changes, toExamples, focus });
  } else {
    open(resolved(link.href), { toExamples });
  }
}

// Nor may it select the text of the page that is on its way.
function onPress(event) {
  if (event.detail > 1 && leftByLink) event.preventDefault();
}

writeAddress = (url, { keys, step }) => {
  if (step) push(url);
  else replace(url);
  keys.forEach((key) => unsent.add(key));
};

// A control of Streamlit's does not send the address, so the server is told before one is used.
// Not in a dialog, which that would close.
function onReach({ target }) {
  if (unsent.size && target.closest?.("button, input") && !target.closest(".gb-box, .stDialog")) ask({ changes: [] });
}

// A table's own menu, for what only the server can compute.
function onChoice({ target: menu }) {
  if (!menu.matches?.("select[data-changes]")) return;
  replace(addressWith({ [menu.dataset.changes]: menu.value || [] }));
  ask({ changes: [menu.dataset.changes] });
}

function onKey(event) {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  if (step && event.target.matches?.(".gb-tabs a")) event.target[step]?.focus();
}

// A link that is copied, or opened in a new tab, has all that a click on it would keep.
function onPoint({ target }) {
  const link = target.closest?.(`${MENU}, a[data-changes]`);
  if (link?.matches(MENU)) link.href = menuAddress(link);
  else if (link?.pathname === location.pathname) {
    link.href = withKeys(link.dataset.changes.split(" "), new URL(link.href).searchParams);
  }
}

function arrive({ place, top, toExamples, focus } = {}) {
  if (place && unsent.size) return; // a table was used while the answer to Back was on its way
  if (top || toExamples) main().scrollTop = 0;
  if (place) scrollers().forEach((box, n) => place[n] && box.scrollTo(...place[n]));
  const card = toExamples && document.querySelector(".gb-card");
  const below = card && card.getBoundingClientRect().top;
  if (below > innerHeight - 200) main().scrollTop += below - innerHeight / 3;
  if (focus && document.activeElement === document.body) {
    all("a[data-changes]").find((link) => identity(link) === focus)?.focus({ preventScroll: true });
  }
}

// Streamlit runs the components' scripts in no fixed order. When this one runs, a table may be
// missing, or may still be the last view's.
function whenTablesAreDrawn(then, frames = 600) {
  const isCurrent = (table) => server.tables.includes(table.querySelector(".gb-box")?.checksum);
  const drawn = all("[class*='st-key-_table-']").every(isCurrent);
  requestAnimationFrame(() => (drawn || !frames ? then() : whenTablesAreDrawn(then, frames - 1)));
}

// Load some of Streamlit's scripts while the page is being read. A second call does nothing.
function loadAhead() {
  const beside = document.querySelector("script[type=module][src]").src;
  server.loadAhead.forEach((name) => import(new URL(name, beside)));
}

addEventListener("popstate", onTravel);
addEventListener("click", onClick, { capture: true });
addEventListener("mousedown", onPress, { capture: true });
addEventListener("change", onChoice);
addEventListener("pointerdown", onReach);
addEventListener("focusin", onReach);
addEventListener("keydown", onKey);
addEventListener("pointerover", onPoint);
addEventListener("focusin", onPoint);

// Streamlit calls this after each run that changed the data, and when the theme changes.
export default function ({ data, parentElement }) {
  const theme = getComputedStyle(parentElement);
  for (const [ours, theirs] of Object.entries({ paper: "background", link: "link", accent: "primary" })) {
    document.body.style.setProperty(`--gb-${ours}`, theme.getPropertyValue(`--st-${theirs}-color`));
  }
  const before = server;
  server = data;
  if (data.session !== before.session) {
    // After a lost connection, the server starts anew from an address that is out of date.
    if (ownQuery(data.opened) !== ownQuery(location.search)) return ask({});
    visit = data.visit;
  }
  if (data.visit !== visit) return; // the answer to an earlier navigation
  if (waiting && !waiting.again && resolved(data.href).pathname !== location.pathname) {
    return ask({ ...waiting, again: true }); // a control on the old page crossed with the link
  }
  const next = data.next && data.next.id !== before.next?.id && resolved(data.next.href);
  if (next && next.pathname !== location.pathname) return open(next);
  if (next) {
    push(next);
    unsent = new Set();
  }
  replace(withKeys(unsent, new URLSearchParams(location.search), resolved(data.href)));
  const how = waiting ?? {};
  waiting = null;
  whenTablesAreDrawn(() => {
    arrangeTables();
    arrive(how);
    if (!waiting) document.documentElement.dataset.view = "drawn"; // tests wait for this
    setTimeout(loadAhead, 300);
  });
}
