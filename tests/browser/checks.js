// What every browser test shares: it also fails on a script error, a policy violation or a request elsewhere.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import axe from "axe-core";
import { IS_FIREFOX, LAPTOP, launch } from "./harness.js";

/** The browsers log a response of status 400 or a refused connection, which some tests are about. */
const FAILED_REQUEST = /^Failed to load resource/;

/** Serves these homes to a file's tests, and returns how to declare one. Its page may talk only to them. */
export function browserTests(...homes) {
  const browsers = {};
  const browserFor = ({ colorScheme = "light" }) => (browsers[colorScheme] ??= launch(colorScheme));
  before(() => Promise.all(homes.map((home) => home.serve())));
  after(() => Promise.all([...Object.values(browsers).map(async (browser) => (await browser).close()), ...homes.map((home) => home.remove())]));
  return (name, options, body) =>
    test(name, { skip: IS_FIREFOX && options.javaScriptEnabled === false && "a stock Firefox cannot turn scripts off for one page" }, async () => {
      const context = await (await browserFor(options)).newContext({ viewport: LAPTOP, ...options });
      const page = await context.newPage();
      page.setDefaultTimeout(20_000);
      const faults = [];
      page.on("console", (message) => message.type() === "error" && !FAILED_REQUEST.test(message.text()) && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => {
        faults.push(`dialog: ${dialog.message()}`);
        dialog.dismiss();
      });
      page.on("request", (request) => {
        const url = request.url();
        const referrer = request.headers().referer ?? "";
        if (!homes.some(({ address }) => url.startsWith(address))) faults.push(`request: ${url}`);
        if (referrer && new URL(referrer).pathname !== "/") faults.push(`referrer: ${referrer}`);
      });
      try {
        await body(page);
        assert.deepEqual({ faults, cookies: await context.cookies() }, { faults: [], cookies: [] });
      } finally {
        await context.close();
      }
    });
}

export async function accessibilityFaults(page) {
  await page.evaluate(`${axe.source}; undefined`);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"] });
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  });
}

export const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Whether the element's middle is on the screen, with nothing over it. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
  });
