// Search as you type, and the keys. Every view and form also works with no script.
import { all, one } from "./dom.js";
import { show } from "./navigation.js";
import "./charts.js";
import "./copy.js";
import "./range.js";
import "./updates.js";

const KEPT_WHILE_TYPING = ["project", "period", "since", "until", "type", "order"];
const TYPING_PAUSE_MS = 80;
const searchBox = one("#search input");
let typing;

function search() {
  clearTimeout(typing);
  const isSearching = location.pathname.endsWith("/search");
  const kept = [...new URLSearchParams(isSearching ? location.search : "")].filter(([key]) => KEPT_WHILE_TYPING.includes(key));
  show(`search?${new URLSearchParams([["q", searchBox.value], ...kept])}`, { entry: isSearching ? "replace" : "push" });
}

searchBox.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS);
});

searchBox.form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});

/** What a key does where the focus is now, if anything. */
function actionOf({ key, target }) {
  if (target === searchBox) {
    if (key === "ArrowDown") return () => one("#results a.text")?.focus();
    return key === "Escape" ? () => searchBox.blur() : undefined;
  }
  // Within a form no key leads away, not even on a button. Esc only leaves the form.
  if (target.closest("form.fields")) {
    return key === "Escape" ? () => target.closest("#detail, main").focus({ preventScroll: true }) : undefined;
  }
  if (target.matches("input, select")) return undefined;
  if (key === "/") {
    return () => {
      searchBox.focus();
      searchBox.select();
    };
  }
  const link = all("[data-key]").find((link) => link.dataset.key === key);
  return link && (() => link.click());
}

addEventListener("keydown", (event) => {
  // Many keyboards type brackets with AltGr or Option.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  const action = !isShortcut && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
