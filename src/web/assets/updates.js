// Changes parts of the view under the reader's eyes: what was too slow to wait for, the sessions, and the light.
import { all, one } from "./dom.js";
import { request } from "./navigation.js";
import { describe, find } from "./place.js";

const LIVE_INTERVAL_MS = 3000;
const LIGHT_INTERVAL_MS = 5000;
/** A reader who is typing a search has gone on to the next view by then. */
const FILL_DELAY_MS = 250;
let isPressed = false;
let isAsking = false;
/** The nodes that `patch` did not need, each with the parent that it had then. */
const leftOver = new Map();

/** Makes an element like `fresh`. What has not changed is not touched, so the focus, a selection and open folds stay. */
function patch(element, fresh) {
  if (element.isEqualNode(fresh)) return;
  if (element.nodeType !== Node.ELEMENT_NODE) return void (element.data = fresh.data);
  for (const { name } of [...element.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  let next = element.firstChild;
  for (const child of [...fresh.childNodes]) {
    // An element with an id may come from another list, as a session does whose state has changed.
    const known = child.id ? document.getElementById(child.id) : next?.nodeName === child.nodeName && !next.id && next;
    const node = known || child.cloneNode(false);
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
    patch(node, child);
  }
  // These are removed only at the end, since a later list may take them.
  for (; next; next = next.nextSibling) leftOver.set(next, element);
}

/** Brings the elements with these ids up to date from an address, unless the reader has gone elsewhere. Returns whether it did. */
async function update(ids, address) {
  const parts = ids.map((id) => document.getElementById(id));
  const page = (await request(address))?.page;
  const fresh = ids.map((id) => page?.getElementById(id));
  // What is being clicked or selected must not move.
  if (!parts[0].isConnected || !fresh[0] || (isPressed && parts[0].matches("[data-live]"))) return false;

  // A node that is moved loses the focus and the selection.
  const focused = document.activeElement;
  const link = focused.matches("a") && describe(focused);
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = getSelection();
  // Commits that appear in earlier turns must not push away the one that is being read.
  const read = all(".turn").find((turn) => turn.getBoundingClientRect().bottom > innerHeight / 4);
  const top = read?.getBoundingClientRect().top;
  parts.forEach((part, index) => patch(part, fresh[index]));
  for (const [node, parent] of leftOver) if (node.parentNode === parent) node.remove();
  leftOver.clear();
  if (read) scrollBy(0, read.getBoundingClientRect().top - top);
  // Where a list without ids has changed, the same element may be another item's link by now.
  const wanted = (link && describe(focused)?.name !== link.name && find(link)) || focused;
  if (wanted !== document.activeElement) wanted.focus({ preventScroll: true });
  const stands = (node, offset) => node.isConnected && offset <= (node.length ?? node.childNodes.length);
  if (!isCollapsed && stands(anchorNode, anchorOffset) && stands(focusNode, focusOffset)) {
    getSelection().setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
  return true;
}

/** A view may leave out what is slow to find, and link to the same view with that part filled in. */
function fillIn() {
  const fill = async (link) => {
    if (link.isConnected && (await update([link.dataset.fills], link.getAttribute("href")))) link.remove();
  };
  for (const link of all("[data-fills]")) setTimeout(fill, FILL_DELAY_MS, link);
}

async function updateList() {
  const list = one("[data-live]");
  if (!list || isAsking) return;
  isAsking = true;
  await update([list.id, "summary"], location.href).finally(() => (isAsking = false));
}

async function updateLight() {
  const before = one("#light").cloneNode(true);
  if (!(await update(["light"], "light")) || before.isEqualNode(one("#light"))) return;
  if (one("[data-follows-light]")) await update(["main"], location.href);
}

/** Calls `refresh` at an interval while the tab can be seen, and as soon as the reader comes back to it. */
function keepUp(refresh, interval) {
  const ifSeen = () => document.hidden || refresh();
  addEventListener("focus", ifSeen);
  document.addEventListener("visibilitychange", ifSeen);
  setInterval(ifSeen, interval);
}

addEventListener("pointerdown", () => (isPressed = true));
for (const end of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(end, () => (isPressed = false));
addEventListener("view", fillIn);
keepUp(updateList, LIVE_INTERVAL_MS);
keepUp(updateLight, LIGHT_INTERVAL_MS);
fillIn();
