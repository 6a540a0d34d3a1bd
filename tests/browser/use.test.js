// What people do on the page: read a day, correct its time, search, and download a timesheet.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTests, heading, isInSight, press } from "./checks.js";
import { daysAgo } from "./demo/index.js";
import { Home, LAPTOP, PHONE, YESTERDAY } from "./harness.js";

const home = new Home().withDemo(9);
const inBrowser = browserTests(home);
const focusedLabel = (page) => page.locator(":focus").getAttribute("aria-label");
const report = () => JSON.parse(home.run("time", "--period", YESTERDAY, "--json"));
const secondsOf = (project, { rows } = report()) => rows.find((row) => row.key === project)?.seconds ?? 0;

async function undo(page, original) {
  await page.getByRole("button", { name: /^Undo/ }).first().click();
  await page.getByText("Undone.").waitFor();
  assert.deepEqual(report().rows, original.rows);
}

for (const viewport of [LAPTOP, PHONE]) {
  inBrowser(`at ${viewport.width} pixels a bar's events come into sight beside it, with the focus`, { viewport }, async (page) => {
    await page.goto(home.address);
    const bar = page.getByRole("link", { name: /^infra\s11:4\d/ });
    await bar.click();
    await heading(page, / in infra$/);
    assert.ok(await isInSight(page.locator("#detail .events li").first()));
    assert.ok(await isInSight(bar));
    assert.equal(await page.locator(":focus").getAttribute("id"), "detail");
    await press(page, "Escape");
    await heading(page, "Time by project");
    assert.match(await focusedLabel(page), /^infra\s11:4\d/);
  });
}

inBrowser("a diary's time and a commit's time lead to their events, and back", {}, async (page) => {
  await page.goto(home.address);
  await page.locator(".stretches a.time").nth(4).click();
  await page.locator("#detail.chosen").waitFor();
  assert.ok(await isInSight(page.locator("#detail .events li").first()));
  assert.ok(await isInSight(page.locator(".stretches a.time").nth(4)));

  await page.goto(`${home.address}week?date=${YESTERDAY}`);
  const commit = page.locator(".events li", { has: page.locator(".commit") }).nth(5);
  const words = await commit.locator(".text").innerText();
  await commit.locator(".time").click();
  await page.locator("#detail li:focus").waitFor();
  assert.equal(await page.locator("li:focus .text").innerText(), words);
  assert.ok(await isInSight(page.locator("li:focus")));
  await page.getByRole("button", { name: "Back" }).click();
  await heading(page, /^Week/);
  assert.ok(await isInSight(commit));
});

inBrowser("a dragged range gets a project and a description, and undo takes it back", {}, async (page) => {
  const original = report();
  await page.goto(home.address);
  const [noon, one] = await Promise.all(["12", "13"].map((hour) => page.locator(`.hours [aria-label^="Everything in ${hour}"] rect`).boundingBox()));
  const y = noon.y + 50;
  await page.mouse.move(noon.x + noon.width / 2, y);
  await page.mouse.down();
  await page.mouse.move(one.x, y, { steps: 4 });
  await page.mouse.up();
  await heading(page, "12:30–13:00");
  await page.keyboard.type("handbook");
  await page.getByLabel("Description").fill("Lunch talk <b>");
  await press(page, "Enter");
  await page.getByText("Saved 12:30–13:00: handbook, Lunch talk <b>").waitFor();
  assert.equal(secondsOf("handbook"), secondsOf("handbook", original) + 1800);
  await undo(page, original);
});

inBrowser("the keyboard selects a range and marks it as not work, and a mistake stays in the form", {}, async (page) => {
  const original = report();
  await page.goto(home.address);
  await page.locator(".hours a").first().focus();
  await press(page, "ArrowRight", "Shift+ArrowRight", "Enter");
  await heading(page, "09:00–11:00");
  await page.getByLabel("To", { exact: true }).fill("noonish");
  await page.getByRole("button", { name: "Not work" }).click();
  await page.getByRole("alert").getByText("is not a date or time").waitFor();
  await page.getByLabel("To", { exact: true }).fill("10am");
  await page.getByRole("button", { name: "Not work" }).click();
  await page.getByText("Saved 09:00–10:00: Not work").waitFor();
  assert.equal(report().total_seconds, original.total_seconds - 3600);
  await undo(page, original);
});

for (const javaScriptEnabled of [true, false]) {
  inBrowser(`one click assigns a call, ${javaScriptEnabled ? "with" : "without"} scripts`, { javaScriptEnabled }, async (page) => {
    const original = report();
    await page.goto(home.address);
    await page.locator(".offers li", { hasText: "Call" }).getByRole("button", { name: /to billing-api$/ }).click();
    await page.getByText("Saved 10:27–10:57: billing-api").waitFor();
    assert.equal(secondsOf("billing-api"), secondsOf("billing-api", original) + 1800);
    assert.equal(report().total_seconds, original.total_seconds);
    await undo(page, original);
  });
}

inBrowser("the keys reach every view", {}, async (page) => {
  await page.goto(home.address);
  const steps = [["[", `day?date=${daysAgo(2)}`], ["]", `day?date=${YESTERDAY}`], ["w", `week?date=${YESTERDAY}`], ["m", `month?date=${YESTERDAY}`],
    ["y", `year?date=${YESTERDAY}`], ["t", "timesheet"], ["p", "projects"], ["e", "sessions"], ["s", "status"]];
  for (const [key, view] of steps) {
    await press(page, key);
    await page.waitForFunction((wanted) => location.href === wanted, home.address + view);
  }
});

inBrowser("one box takes words and questions, and a turn opens whole", {}, async (page) => {
  await page.goto(`${home.address}projects`);
  await page.keyboard.type("/postcode typed");
  await heading(page, "“postcode typed”");
  assert.deepEqual(await page.locator("#results li").first().locator("mark").allTextContents(), ["postcode", "typed"]);
  await page.getByRole("searchbox").fill("how do we make leases outlive timeouts?");
  await page.getByText(/best match(es)?, all time/).first().waitFor();
  await press(page, "ArrowDown");
  assert.match(await page.locator(":focus").innerText(), /lease/);
  await page.locator("#results a.text", { hasText: "Make the lease" }).click();
  await heading(page, "Conversation with claude-code");
  assert.match(await page.locator("main").innerText(), /as it is:\s+no new arguments[^]*lease\.is_held[^]*src\/webhooks\/queue\.rs[^]*usage limit/);
  await page.goBack();
  await heading(page, /^“how do we/);
  await page.goBack();
  await heading(page, "Projects");
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
});

inBrowser("the download is what the timesheet's form shows, also after Back", {}, async (page) => {
  const download = async () => {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download CSV" }).click()]);
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  };
  await page.goto(`${home.address}timesheet?period=${YESTERDAY}&by=project`);
  await page.getByRole("combobox", { name: "Customer" }).selectOption("Acme");
  await heading(page, /Acme/);
  await page.getByRole("combobox", { name: "Customer" }).selectOption("Globex");
  await heading(page, /Globex/);
  await page.goBack();
  await heading(page, /Acme/);
  const [name, csv] = await download();
  assert.equal(name, `timesheet-Acme-${YESTERDAY}-to-${YESTERDAY}.csv`);
  assert.match(csv, /Acme,billing-api/);
  assert.doesNotMatch(csv, /portal/);
});

inBrowser("the timesheet takes any grouping, one key after another", {}, async (page) => {
  await page.goto(`${home.address}timesheet?period=${YESTERDAY}&by=day`);
  for (const key of ["ticket", "app"]) {
    await page.getByRole("combobox", { name: "Then by" }).last().selectOption(key);
    await page.getByRole("columnheader", { name: key }).waitFor();
  }
  await page.getByRole("combobox", { name: "Then by" }).first().selectOption("");
  await page.getByRole("columnheader", { name: "ticket" }).waitFor({ state: "detached" });
  assert.equal(await page.locator("tbody tr").count(), JSON.parse(home.run("time", YESTERDAY, "--by", "day,app", "--json")).rows.length);
});

inBrowser("projects opens on the loose ends, with what Git says now", {}, async (page) => {
  await page.goto(`${home.address}projects`);
  const first = page.locator(".loose-ends li").first();
  await first.getByText("1 uncommitted file").waitFor();
  assert.match(await first.innerText(), /limit.*Make the lease outlive/);
  await first.getByRole("link", { name: "billing-api" }).click();
  await heading(page, /Where you left off in .*billing-api-hotfix/);
});
