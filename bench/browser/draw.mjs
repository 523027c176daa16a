// node draw.mjs MODULES PAGE
// Opens a page in a new Chromium and zooms about in it. Prints, in seconds, how long the first
// picture and the zooms took, each until the browser had drawn the next frame.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const ZOOMS = 20;
const ROW_HEIGHT = 18;

const [modules, file] = process.argv.slice(2);
const puppeteer = createRequire(`${modules}/`)("puppeteer-core");

// Runs in the page. A timer set in an animation frame fires once that frame has been rendered.
function watchMeasures() {
  window.drawn = [];
  new PerformanceObserver((list) => {
    for (const { startTime } of list.getEntries()) {
      requestAnimationFrame(() => setTimeout(() => window.drawn.push(performance.now() - startTime)));
    }
  }).observe({ type: "measure" });
}

async function nextDrawn(page) {
  await page.waitForFunction(() => window.drawn.length > 0, { polling: 200 });
  return (await page.evaluate(() => window.drawn.shift())) / 1000;
}

const browser = await puppeteer.launch({
  executablePath: "/usr/bin/chromium",
  // Chromium's sandbox refuses to run as root.
  args: process.getuid() === 0 ? ["--no-sandbox"] : [],
  defaultViewport: { width: 1600, height: 1000 },
});
try {
  const page = await browser.newPage();
  // The browser's own start is no part of the page's time.
  await new Promise((resolve) => setTimeout(resolve, 2000));
  await page.evaluateOnNewDocument(watchMeasures);
  await page.goto(pathToFileURL(file).href);
  console.log("first", await nextDrawn(page));

  // In to a frame near the root, which keeps much of the tree in view, and out to the whole.
  const { x, y } = await (await page.$(".flame canvas")).boundingBox();
  const zooms = [];
  for (let i = 0; i < ZOOMS; i++) {
    const row = i % 2 === 0 ? 2 + ((i / 2) % 4) : 0;
    await page.mouse.click(x + 2, y + (row + 0.5) * ROW_HEIGHT);
    zooms.push(await nextDrawn(page));
  }
  zooms.sort((a, b) => a - b);
  console.log("zoom", zooms[ZOOMS / 2]);
  console.log("slowest-zoom", zooms[ZOOMS - 1]);
} finally {
  await browser.close();
}
