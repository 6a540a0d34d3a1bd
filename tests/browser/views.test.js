// Every view, on a laptop and on a phone: it fits, it is painted, axe finds nothing, and recorded text stays text.
import assert from "node:assert/strict";
import { accessibilityFaults, browserTests, heading, isInSight } from "./checks.js";
import { daysAgo } from "./demo/index.js";
import { Home, IS_FIREFOX, LAPTOP, PHONE, VIEWS, viewOfTurn } from "./harness.js";

const MARKUP = `"><script>alert(1)</script><img src=x onerror=alert(2)>`;
const LONG = "w".repeat(300);
const ODD_DAY = daysAgo(400);

function oddEvents() {
  const kinds = [["window", "window_focus"], ["git", "git_commit"], ["cli", "note"], ["files", "file_change"], ["window", "window_focus"]];
  return [MARKUP, LONG].flatMap((text, hour) =>
    kinds.map(([source, type], minute) => {
      const timestamp = `${ODD_DAY}T1${hour}:0${minute}:00Z`;
      return { id: timestamp, timestamp, machine: "desk", source, type, project: text, branch: text, path: text, text };
    }),
  );
}

const full = new Home().withDemo(9).store(oddEvents());
const empty = new Home();
const inBrowser = browserTests(full, empty);

for (const [colorScheme, viewport, background] of [["light", LAPTOP, "rgb(245, 246, 249)"], ["dark", PHONE, "rgb(16, 18, 24)"]]) {
  inBrowser(`every view fits ${viewport.width} pixels and is accessible, ${colorScheme}`, { colorScheme, viewport }, async (page) => {
    const turn = await viewOfTurn(page, full);
    const ordinary = [...Object.values(VIEWS), turn, `${VIEWS.selection}&correct=1`].map((view) => full.address + view);
    const odd = [`day?date=${ODD_DAY}`, `week?date=${ODD_DAY}`, `timesheet?period=${ODD_DAY}`, `project?project=${LONG}`, `search?q=${LONG}`];
    const checked = [...ordinary, empty.address];
    for (const url of [...checked, ...odd.map((view) => full.address + view)]) {
      assert.equal((await page.goto(url))?.status() ?? 200, 200, url);
      const seen = await page.evaluate(() => ({
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        background: getComputedStyle(document.body).backgroundColor,
        unpainted: [...document.querySelectorAll("main :is(rect, .shape)")].filter((shape) => getComputedStyle(shape).fill === "rgb(0, 0, 0)").length,
      }));
      assert.deepEqual(seen, { overflow: 0, background, unpainted: 0 }, url);
      if (checked.includes(url)) assert.deepEqual(await accessibilityFaults(page), [], url);
    }
  });
}

for (const viewport of [LAPTOP, PHONE]) {
  inBrowser(`a busy day can be read at ${viewport.width} pixels`, { viewport }, async (page) => {
    await page.goto(full.address);
    const names = await page.locator(".lane .project").allInnerTexts();
    assert.ok(names.length <= 9, names.join());
    assert.match(names.at(-2), /^2\d other projects/);
    const isCut = (name) => name.scrollWidth > name.clientWidth;
    for (const name of ["customer-portal-frontend-web", "customer-portal-frontend-mobile", "система-электронного-документооборота-сервер"]) {
      assert.equal(await page.locator(".lane .project", { hasText: name }).evaluate(isCut), false, name);
    }
    const widths = await page.locator(".block rect").evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    assert.ok(widths.length > 10 && Math.min(...widths) >= 2, `of ${widths.length} bars, one is ${Math.min(...widths)} pixels wide`);
    await page.getByRole("link", { name: /other projects/ }).first().click();
    await page.getByRole("link", { name: "Fold the small projects" }).waitFor();
    assert.equal(await page.locator(".lane .project").count(), 31);
    await page.locator(".lane").last().scrollIntoViewIfNeeded();
    assert.ok(await isInSight(page.locator(".hours a").nth(2)));
  });

  inBrowser(`the timesheet shows all its figures at ${viewport.width} pixels, and a description has room`, { viewport }, async (page) => {
    await page.goto(`${full.address}${VIEWS.timesheet}&agents=on`);
    const { clientWidth, scrollWidth } = await page.getByRole("group", { name: "Hours" }).evaluate(({ clientWidth, scrollWidth }) => ({ clientWidth, scrollWidth }));
    assert.equal(scrollWidth, clientWidth);
    const room = await page.locator(".description td:last-child").evaluateAll((cells) => Math.max(...cells.map((cell) => cell.clientWidth)));
    assert.ok(room > clientWidth * 0.7, `${room} of ${clientWidth}`);
  });
}

// Playwright makes a PDF only with Chromium.
if (!IS_FIREFOX) {
  inBrowser("the printed timesheet has its figures, and neither a control nor the address", {}, async (page) => {
    await page.goto(full.address + VIEWS.timesheet);
    const [plain, framed] = [await page.pdf(), await page.pdf({ displayHeaderFooter: true })];
    // A link's target is readable in a PDF, but text is not. So the browser's footer, with the address, shows only in the size.
    assert.ok(!framed.includes(new URL(full.address).pathname));
    assert.equal(framed.length, plain.length);
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.locator(":is(a, button, input, select):visible").count(), 0);
    assert.match(await page.locator("main").innerText(), /Timesheet for Acme[^]*Total.* EUR[^]*95.50 EUR an hour/);
  });
}

inBrowser("markup in a title, a project or a search stays text", {}, async (page) => {
  await page.goto(`${full.address}day?date=${ODD_DAY}`);
  await page.locator("a.mark").first().hover();
  assert.ok((await page.locator("#tip").innerText()).includes(MARKUP));
  await page.getByRole("link", { name: MARKUP, exact: true }).first().click();
  await heading(page, "Where you left off");
  assert.equal(await page.locator("h1").innerText(), MARKUP);
  await page.getByRole("searchbox").fill("onerror");
  await heading(page, "“onerror”");
  await page.locator("#results a.text").first().click();
  await heading(page, "Text");
  assert.equal(await page.locator(".whole-text").first().innerText(), MARKUP);
  assert.equal(await page.locator("main script, main img, #tip *").count(), 0);
});

inBrowser("a new user is told how to start, and an open tab learns when the recorder or its server ends", {}, async (page) => {
  await page.goto(empty.address);
  await page.getByText("office-recorder start ~/code").waitFor();
  // Coming back to the tab refreshes the light.
  const awaitLight = (words) =>
    page.waitForFunction((words) => dispatchEvent(new Event("focus")) && document.querySelector("#light").textContent === words, words, { polling: 200 });
  const daemon = empty.start("daemon");
  await awaitLight("No folders");
  await page.locator("#light").click();
  await page.getByText("Running since").waitFor();
  await daemon.end();
  await awaitLight("Not recording");
  await page.getByText("The daemon is not running").waitFor();
  await empty.server.end();
  await page.getByRole("link", { name: "Week" }).click();
  await page.getByRole("alert").getByText("office-recorder ui").waitFor();
  await heading(page, "Health");
});
