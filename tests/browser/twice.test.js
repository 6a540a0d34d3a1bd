// Double clicks, a repeated Enter and Back, on every form and list: each action happens once, and nothing is lost.
import assert from "node:assert/strict";
import { accessibilityFaults, browserTests, heading, isInSight, press } from "./checks.js";
import { daysAgo } from "./demo/index.js";
import { Home, IS_FIREFOX, VIEWS, YESTERDAY } from "./harness.js";

/** Between the halves of a double click: before the result is drawn, and after. */
const GAPS_MS = [0, 250];

const home = new Home().withDemo(4);
const inBrowser = browserTests(home);
const fieldOf = (page, label) => page.locator("#correction").getByLabel(label, { exact: true });
const entries = () => JSON.parse(home.run("recent", "--type", "time_entry", "--json")).events;
const forgetEntries = () => entries().forEach(({ id }) => home.run("forget", "--id", id, "--yes"));
const banner = (page, words) => page.getByRole("status").getByText(words).waitFor();
/** Long enough for a second action to show, if there was one. */
const settle = (page) => page.waitForTimeout(700);

/** Both halves hit the same spot, whatever has come to lie there. */
async function doubleClick(page, locator, gap) {
  await locator.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    if (clickCount === 1) await page.waitForTimeout(gap);
  }
}

/** For links and downloads the page goes by the browser's count of clicks, which Firefox's driver drops after a gap. */
const countedDoubleClick = (page, locator) => (IS_FIREFOX ? locator.dblclick() : doubleClick(page, locator, GAPS_MS[1]));

for (const javaScriptEnabled of [true, false]) {
  inBrowser(`a double click files, erases or restores one entry, ${javaScriptEnabled ? "with" : "without"} scripts`, { javaScriptEnabled }, async (page) => {
    for (const gap of GAPS_MS) {
      for (const hour of [1, 2, 3]) home.run("log", `${YESTERDAY} ${hour}:00-${hour}:30`, "--project", "infra");
      await page.goto(home.address);
      const steps = [
        [page.getByRole("button", { name: /^Not work: / }).first(), "Saved", 4],
        [page.getByRole("button", { name: "Undo 02:00–02:30" }), "Erased 02:00–02:30: infra", 3],
        [page.getByRole("button", { name: "Restore 02:00–02:30" }), "Restored 02:00–02:30: infra", 4],
      ];
      for (const [button, words, count] of steps) {
        await doubleClick(page, button, gap);
        await banner(page, words);
        await settle(page);
        await banner(page, words);
        assert.equal(entries().length, count, `${words}, ${gap} ms`);
      }
      if (javaScriptEnabled && gap) assert.deepEqual(await accessibilityFaults(page), []);
      forgetEntries();
    }
  });

  inBrowser(`Enter, pressed again and again, saves once and undoes once, ${javaScriptEnabled ? "with" : "without"} scripts`, { javaScriptEnabled }, async (page) => {
    home.run("log", `${YESTERDAY} 1:00-1:30`, "--project", "infra");
    await page.goto(`${home.address}day?date=${YESTERDAY}&correct=1`);
    for (const [label, text] of [["From", "7am"], ["To", "7:30"], ["Project", "infra"]]) await fieldOf(page, label).fill(text);
    for (const [button, words, count] of [["Save", "Saved 07:00–07:30", 2], ["Undo 07:00–07:30", "Erased 07:00–07:30", 1]]) {
      await page.getByRole("button", { name: button }).first().focus();
      await press(page, "Enter", "Enter");
      await banner(page, words);
      await settle(page);
      await press(page, "Enter");
      await settle(page);
      await banner(page, words);
      assert.equal(entries().length, count);
    }
    forgetEntries();
  });
}

inBrowser("what is typed outlasts Esc, a view's key, Back and a mistake, until it is saved", {}, async (page) => {
  const field = (label) => fieldOf(page, label);
  await page.goto(home.address);
  await press(page, "a");
  await field("From").fill("7:00");
  await field("To").fill("7:3");
  await field("Project").fill("infra");
  await field("Description").fill("Early alert");
  await page.getByRole("button", { name: "Save" }).focus();
  await press(page, "w");
  await field("Description").press("Escape");
  await settle(page);
  assert.equal(await field("Description").inputValue(), "Early alert");
  await page.goBack();
  await heading(page, "Time by project");
  await press(page, "a");
  await field("Description").press("Enter");
  await page.getByRole("alert").getByText('"7:3" is not').waitFor();
  assert.equal(await page.locator("[aria-invalid]:focus").getAttribute("name"), "to");
  assert.deepEqual(await accessibilityFaults(page), []);
  await field("To").fill("7:30");
  await press(page, "Enter");
  await banner(page, "Saved 07:00–07:30: infra, Early alert");
  await press(page, "a");
  assert.equal(await field("Description").inputValue(), "");
  forgetEntries();
});

const LISTS = [
  ["the diary", VIEWS.day, ".stretches a.text"],
  ["a selection", VIEWS.selection, "#detail .events a.text"],
  ["a week's commits", VIEWS.week, ".events a.text"],
  ["a month's projects", VIEWS.month, ".shares a.project"],
  ["the timesheet", `timesheet?period=${daysAgo(4)}..${YESTERDAY}`, "td a.project"],
  ["a project's brief", VIEWS.project, ".brief a.text"],
  ["the results", VIEWS.search, "#results a.text"],
];

inBrowser("a double click in any list opens one thing, and one Back returns to its place and focus", {}, async (page) => {
  for (const [list, view, links] of LISTS) {
    await page.goto(home.address + view);
    const title = await page.locator("h1").innerText();
    await page.locator("main details:not(#correction)").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
    const link = page.locator(links).last();
    const target = new URL(await link.getAttribute("href"), home.address).href;
    await countedDoubleClick(page, link);
    await page.waitForFunction((target) => location.href === target, target);
    await settle(page);
    assert.equal(page.url(), target, list);
    await page.goBack();
    await heading(page, title);
    assert.ok(await link.evaluate((link) => link === document.activeElement), list);
    assert.ok(await isInSight(link), list);
  }
});

inBrowser("a filter that is sent twice takes one Back, and a double click downloads one file", {}, async (page) => {
  for (const view of ["search?q=webhook", "timesheet?by=project"]) {
    await page.goto(home.address + view);
    await page.getByLabel("Period", { exact: true }).fill("last 3 days");
    await press(page, "Enter", "Enter");
    await settle(page);
    await press(page, "Enter");
    await settle(page);
    await page.goBack();
    assert.equal(page.url(), home.address + view);
  }
  const files = [];
  page.on("download", (file) => files.push(file.suggestedFilename()));
  await Promise.all([page.waitForEvent("download"), countedDoubleClick(page, page.getByRole("button", { name: "Download CSV" }))]);
  await settle(page);
  assert.equal(files.length, 1);
});

inBrowser("the loose ends have what Git says now after Back too, and keep the focus", {}, async (page) => {
  await page.goto(`${home.address}projects`);
  const end = page.locator(".loose-ends li", { hasText: "1 uncommitted file" });
  await end.locator("a.project").click();
  await heading(page, /^Where you left off/);
  await page.goBack();
  await end.locator("a:focus").waitFor();
});

inBrowser("the arrows keep a bar in sight below the scale, among thirty lanes", {}, async (page) => {
  await page.goto(`${home.address}day?date=${YESTERDAY}&lanes=all`);
  await page.locator(".lane:not(.band) [data-row] a").last().focus();
  for (let lane = 0; lane < 29; lane++) {
    await press(page, "ArrowUp");
    const [bar, scale] = await Promise.all([page.locator(".lane:focus-within").boundingBox(), page.locator(".lane.hours").boundingBox()]);
    assert.ok(bar.y >= scale.y + scale.height - 1, `lane ${lane}`);
  }
});
