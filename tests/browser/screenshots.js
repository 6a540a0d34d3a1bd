// Pictures of every view, for looking at, and the manual's timeline.png: `npm run screenshots -- FOLDER [VIEW…]`.
import { join } from "node:path";
import { Home, LAPTOP, PHONE, VIEWS, launch, viewOfTurn } from "./harness.js";

const [folder = "../../target/screenshots", ...wanted] = process.argv.slice(2);
const browser = await launch();
const full = await new Home().withDemo(365).serve();
const empty = await new Home().serve();
try {
  full.start("daemon");
  const page = await browser.newPage();
  const turn = await viewOfTurn(page, full);
  const views = { ...VIEWS, turn, nothing: "search?q=zzzzqq", mistyped: "timesheet?period=soon" };
  const addresses = Object.entries(views).map(([name, view]) => [name, full.address + view]);
  addresses.push(["welcome", empty.address]);
  for (const [name, address] of addresses.filter(([name]) => !wanted.length || wanted.includes(name))) {
    await page.goto(address);
    for (const viewport of [LAPTOP, PHONE]) {
      await page.setViewportSize(viewport);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(folder, `${name}-${viewport.width}-${colorScheme}.png`), fullPage: name !== "selection" });
      }
    }
  }
  const cover = await browser.newPage({ viewport: { width: 1366, height: 860 }, deviceScaleFactor: 1.25 });
  await cover.goto(full.address);
  await cover.screenshot({ path: join(folder, "timeline.png") });
} finally {
  await Promise.all([browser.close(), full.remove(), empty.remove()]);
}
