// Where the reader is in a view: the scrolling, the open folds and the focus. It outlasts Back.
import { all, one } from "./dom.js";

/** Several folds may have one summary, such as "4 edits", so the name counts those before it. */
function namedFolds() {
  const folds = all("main details");
  const summaries = folds.map((fold) => one("summary", fold).textContent);
  const namesakesBefore = (index) => summaries.slice(0, index).filter((summary) => summary === summaries[index]).length;
  return folds.map((fold, index) => ({ fold, name: `${summaries[index]} ${namesakesBefore(index)}` }));
}

const nameOf = (control) => control.getAttribute("href") ?? control.getAttribute("name") ?? control.textContent;
/** Several links may lead to one address, and several fields may have one name. */
const controlsNamed = (name) => all("main :is(a, input, select, button, summary)").filter((control) => nameOf(control) === name);

/** Names a control, so that it can be found in another drawing of its view. */
export function describe(control) {
  if (!control.matches("main :is(a, input, select, button, summary)")) return undefined;
  const name = nameOf(control);
  return { name, index: controlsNamed(name).indexOf(control) };
}

export function find(described) {
  const namesakes = described ? controlsNamed(described.name) : [];
  return namesakes[described?.index] ?? namesakes[0];
}

export function placeNow() {
  return {
    scroll: scrollY,
    scrollInPanel: one("#detail")?.scrollTop,
    opener: one("#detail")?.dataset.opener,
    openFolds: namedFolds().filter(({ fold }) => fold.open).map(({ name }) => name),
    // The scrolling and the focus fit only the view as it was filled in.
    filledFrom: one("[data-filled-from]")?.dataset.filledFrom,
    focused: describe(document.activeElement),
  };
}

export function returnTo(place) {
  for (const { fold, name } of namedFolds()) fold.open ||= place.openFolds.includes(name);
  const panel = one("#detail");
  if (panel) panel.scrollTop = place.scrollInPanel;
  if (panel && place.opener) panel.dataset.opener = place.opener;
  scrollTo(0, place.scroll);
  find(place.focused)?.focus({ preventScroll: true });
}
