// Follows links and sends forms without leaving the page, so that scrolling and focus stay,
// and so that a tab whose server has ended keeps what it shows and says what to do.
import { all, one } from "./dom.js";
import { discardDraft } from "./drafts.js";
import { describe, find, placeNow, returnTo } from "./place.js";

const address = () => location.pathname + location.search;
let loading = new AbortController();
let shown = address();

/** The response and its document, or nothing if the request was overtaken or the server has ended. */
export async function request(url, options) {
  try {
    const response = await fetch(url, options);
    const text = await response.text();
    // A new server on the same port does not know our token.
    one("#ended").hidden = response.status !== 403;
    if (response.status !== 403) return { response, text, page: new DOMParser().parseFromString(text, "text/html") };
  } catch (error) {
    if (error.name !== "AbortError") one("#ended").hidden = false;
  }
}

/** Shows a view. `entry` says what becomes of the browser's history: "push", "replace" or "keep". */
export async function show(url, { entry = "push", body } = {}) {
  loading.abort();
  loading = new AbortController();
  const reply = await request(url, body ? { method: "POST", body } : { signal: loading.signal });
  if (!reply) return false;
  if (!one("main", reply.page)) {
    one("#main").prepend(Object.assign(document.createElement("p"), { className: "message bad", role: "alert", textContent: reply.text }));
    return false;
  }
  const isRefusedForm = body && !reply.response.redirected;
  if (entry !== "keep" && !isRefusedForm) {
    const target = body ? reply.response.url : url;
    // A repeated click or Enter must not take two steps of Back to undo.
    if (new URL(target, location.href).href === location.href) entry = "replace";
    history.replaceState({ ...history.state, place: placeNow() }, "");
    const origin = entry === "push" ? document.title.split(" · ")[0] : history.state.origin;
    history[`${entry}State`]({ origin }, "", target);
  }
  shown = address();
  document.title = reply.page.title;
  for (const id of ["#main", "#views", "#light"]) one(id).replaceWith(one(id, reply.page));
  if (document.activeElement !== one("#search input")) one("#search input").value = one("#search input", reply.page).value;
  one("#said").textContent = [one("h1"), one("#summary")].map((part) => part?.textContent).join(", ");
  offerTheWayBack();
  dispatchEvent(new Event("view"));
  return true;
}

function offerTheWayBack() {
  const origin = history.state?.origin;
  if (!origin || origin === one("h1").textContent) return;
  for (const button of all("[data-back]")) {
    button.hidden = false;
    button.title = `Back to ${origin}`;
    button.addEventListener("click", () => history.back());
  }
}

const askedFor = () => one("main [autofocus]") ?? document.getElementById(location.hash.slice(1));
const linkTo = (href) => all("main a").find((link) => link.getAttribute("href") === href);

/** Shows a view, and puts the focus where the reader will go on. Returns whether it was shown. */
export async function go(url, options) {
  const heading = one("h1").textContent;
  const focused = document.activeElement;
  const described = describe(focused);
  // Moving within the side panel keeps the link that opened it, which gets the focus back when it closes.
  const opener = focused.closest("#detail") || !focused.matches("a") ? one("#detail")?.dataset.opener : focused.getAttribute("href");
  if (!(await show(url, options))) return false;

  const selection = one("#detail.chosen");
  const isSameView = heading === one("h1").textContent && !focused.closest("#results");
  if (!isSameView) scrollTo(0, 0);
  const link = isSameView && opener && linkTo(opener);
  if (selection && link) {
    selection.dataset.opener = opener;
    (link.closest(".lane") ?? link).scrollIntoView({ block: "nearest" });
  }
  const wanted = askedFor() ?? selection;
  if (wanted) focusWithinPanel(wanted);
  else ((isSameView && (find(described) ?? link)) || one("#main")).focus({ preventScroll: true });
  return true;
}

/** The side panel scrolls to it before the window does, since the chart beside the panel should stay where it is. */
function focusWithinPanel(element) {
  const panel = element.closest("#detail");
  const isPinned = panel && getComputedStyle(panel).position !== "static";
  element.focus({ preventScroll: isPinned });
  if (!isPinned || !element.matches("li")) return;
  panel.scrollTop = element.offsetTop - panel.clientHeight / 4;
  if (getComputedStyle(panel).position === "sticky") element.scrollIntoView({ block: "nearest" });
}

/** The second half of a double click would hit whatever the first has put under the pointer. Only paging is meant twice. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("a:not([rel=prev], [rel=next]), button")) return;
  event.preventDefault();
  event.stopPropagation();
}

function followLink(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href || /^(#|https?:)/i.test(href) || event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(href);
}

async function sendForm(event) {
  const { target: form, submitter } = event;
  if (!form.closest("main")) return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form, submitter));
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  if (form.getAttribute("method") === "post") {
    if ((await go(action, { body: fields, entry: "replace" })) && !one("#complaint")) discardDraft(form);
    return;
  }
  // The table is shown first, so a download is always what is on the screen.
  const isShown = await go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
  if (isShown && action !== form.getAttribute("action") && !one("#complaint")) location.assign(`${action}?${fields}`);
}

async function comeBack() {
  const place = history.state?.place;
  // A jump to an anchor comes here too.
  if (shown === address() || !(await show(place?.filledFrom ?? location.href, { entry: "keep" }))) return;
  one("#search input").value = new URLSearchParams(location.search).get("q") ?? "";
  if (place) return returnTo(place);
  // Forward leads to a view that was left by Back, which saves no place.
  scrollTo(0, 0);
  const wanted = askedFor();
  if (wanted) focusWithinPanel(wanted);
}

addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("keydown", (event) => event.key === "Enter" && event.repeat && event.preventDefault());
addEventListener("click", followLink);
addEventListener("submit", sendForm);
addEventListener("popstate", comeBack);
addEventListener("change", ({ target }) => target.matches(".filters :is(select, [type=checkbox])") && target.form.requestSubmit());
