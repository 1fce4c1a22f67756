// The user's work is never lost, and can be done from a keyboard or a phone.
import assert from "node:assert/strict";
import { EXAMPLE, FEATURES, fittedByTheCommand, isFirefox, pageTests, TRAIN } from "./preview.js";

const onPage = await pageTests();
const MINE = FEATURES.replace('"max_size": 5', '"max_size": 2');
const stored = (page) =>
  page.evaluate(async () => ({ text: JSON.stringify([{ ...localStorage }, { ...sessionStorage }]), caches: await caches.keys() }));
const downloaded = async (preview) => JSON.parse(await preview.download("pipeline.json"));

onPage("the work outlives a reload, data only if it is asked to, and one button forgets both", async (preview, page) => {
  const rows = TRAIN.replace(",FR,", ",Ruritania,");
  await preview.open({ "mine.csv": rows });
  await preview.write(MINE);
  await page.getByRole("combobox", { name: "Label" }).selectOption("autopay");
  await preview.card("autopay", "training input").waitFor();
  const before = await downloaded(preview);
  assert.deepEqual((await stored(page)).caches, []);
  assert.doesNotMatch((await stored(page)).text, /Ruritania/);

  await page.reload();
  await preview.sees(".notice", "open mine.csv again");
  assert.equal(await page.getByRole("combobox", { name: "Label" }).count(), 0);
  await preview.drop({ "mine.csv": rows });
  await page.getByLabel("Keep this data").click();
  await page.locator(".storage :checked").waitFor();
  await page.waitForFunction(() => sessionStorage.getItem("skewless-preview").includes("kept/"));
  await page.reload();
  assert.deepEqual(await downloaded(preview), before);
  assert.equal(await page.getByRole("combobox", { name: "Label" }).inputValue(), "autopay");

  await preview.press("Forget everything");
  await preview.sees(".files", "a generated example");
  assert.deepEqual(await stored(page), { text: "[{},{}]", caches: [] });
});

onPage("a second file, Infer and a new pipeline leave what the user wrote within reach", async (preview) => {
  await preview.open({ "train.csv": TRAIN });
  await preview.write(MINE);
  await preview.card("country_hot", "float32[3]").waitFor();
  await preview.open({ "test.csv": TRAIN.replaceAll(",US,", ",MX,") });
  await preview.sees(".notice", "Your pipeline was kept. It now learns from test.csv");
  await preview.card("country_hot", "MX").waitFor();
  await preview.press("Keep what was learned from train.csv");
  await preview.sees(".cm-content", "47.05");
  assert.deepEqual(await downloaded(preview), JSON.parse(fittedByTheCommand(MINE, TRAIN)));

  await preview.press("Infer");
  await preview.press("Keep mine");
  assert.equal((await downloaded(preview)).features.country_id.vocabulary.length, 2);
  await preview.press("Infer");
  await preview.press("Replace my pipeline");
  assert.ok((await downloaded(preview)).inputs.support_calls);
  for (let i = 0; i < 3; i++) await preview.press("Undo", ".pipeline");
  await preview.sees(".files", "train.csv");
  assert.deepEqual(await downloaded(preview), JSON.parse(fittedByTheCommand(MINE, TRAIN)));

  await preview.open({ "keyless.json": MINE.replace('"skewless": 1,', "") });
  await preview.sees(".files", "train.csv with keyless.json");
  await preview.sees(".pipeline [role=alert]", "skewless");
});

onPage("both editors share one history, in which each change is one step", async (preview, page) => {
  await page.getByRole("textbox", { name: "Pipeline file" }).focus();
  await page.keyboard.press("ControlOrMeta+z");
  const whole = JSON.parse(fittedByTheCommand(EXAMPLE, TRAIN));
  assert.deepEqual(await downloaded(preview), whole);

  await preview.tab("Features");
  await preview.tab("Controls");
  await preview.press("tenure_hot");
  await page.getByRole("button", { name: "Remove tenure_hot" }).dblclick();
  await preview.card("x", "float32[16]").waitFor();
  await preview.tab("Text");
  await page.getByRole("textbox", { name: "Pipeline file" }).focus();
  await page.keyboard.press("ControlOrMeta+z");
  await preview.card("x", "float32[20]").waitFor();
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await preview.card("x", "float32[16]").waitFor();
  await preview.press("Undo", ".pipeline");

  await preview.tab("Controls");
  await preview.press("tenure");
  await page.getByRole("combobox", { name: "op", exact: true }).selectOption("hash");
  await page.getByRole("combobox", { name: "op", exact: true }).selectOption("bucketize");
  await page.getByLabel("add a feature").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await downloaded(preview), whole);
});

onPage("a label that is chosen is out of the features at once, in a draft and in a pipeline of one's own", async (preview, page) => {
  const slotsOfX = async () => (await preview.download("features.csv")).split("\n")[0].split(",");
  await preview.open({ "mine.csv": TRAIN });
  await page.getByRole("combobox", { name: "Label" }).selectOption("plan");
  assert.deepEqual(
    (await slotsOfX()).filter((name) => name.includes("plan")),
    ["plan"],
  );
  await preview.write(FEATURES);
  await page.getByRole("combobox", { name: "Label" }).selectOption("country");
  assert.deepEqual(
    (await slotsOfX()).filter((name) => /country|churned/.test(name)),
    ["country"],
  );
  await preview.tab("Features");
  await preview.write(FEATURES.replace('"age_z",', '"age_z", "churned",'));
  await preview.sees(".message.error", "The label, churned, is a part of x");
});

const focused = (page) =>
  page.evaluate(() => {
    const { activeElement: element } = document;
    const { outlineStyle, outlineColor, backgroundColor, outlineOffset } = getComputedStyle(element.closest(".button") ?? element);
    const hasRing = outlineStyle !== "none" && (outlineColor !== backgroundColor || Number.parseInt(outlineOffset, 10) > 0);
    // Firefox stops at a panel that scrolls, which has the name of its tab.
    if (element.role === "tabpanel") return { name: "a panel", hasRing };
    const name = element.getAttribute("aria-label") ?? (element.labels?.[0] ?? element).textContent;
    return { name: element === document.body ? "the body" : name.trim(), hasRing };
  });

onPage("the whole job can be done with the keyboard, whose focus is always in sight", async (preview, page) => {
  const reach = async (wanted, key = "Tab") => {
    for (let presses = 0; !wanted.test((await focused(page)).name); presses++) {
      assert.ok(presses < 80, `${wanted} was not reached`);
      await page.keyboard.press(key);
    }
    assert.ok((await focused(page)).hasRing, `${wanted} has no ring`);
  };
  const press = async (wanted, key) => {
    await reach(wanted, key);
    await page.keyboard.press("Enter");
  };
  await reach(/^Text$/);
  await reach(/^Controls$/, "ArrowRight");
  await press(/^Remove age_filled/);
  await preview.card("x", "float32[19]").waitFor();
  assert.match((await focused(page)).name, /^Edit/);
  await press(/^Undo$/, "Shift+Tab");
  await preview.card("x", "float32[20]").waitFor();
  assert.equal((await focused(page)).name, "Undo");

  await reach(/^Features$/);
  await reach(/^Data/, "ArrowRight");
  await preview.sees("th button", "3");
  await press(/^3$/);
  await page.locator("[data-resume][type=number]:focus").waitFor();
  await reach(/^age/);
  await page.keyboard.type("7");
  await preview.sees(".entry .error", "Expected at");
  await press(/^Reset the row$/, "Shift+Tab");
  await preview.sees(".slots", "age_z");
  assert.equal((await focused(page)).name, "Reset the row");

  await reach(/^Row$/, "Shift+Tab");
  await reach(/^Use$/, "ArrowRight");
  await reach(/^Download pipeline.json$/);
  if (!isFirefox) await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
});

onPage(
  "on a phone the page explains itself, and nothing leaves the screen",
  async (preview, page) => {
    const isOnScreen = async (selector) => {
      const { x, y, width, height } = await page.locator(selector).first().boundingBox();
      return x >= 0 && x + width <= 360.5 && y >= 0 && y + height <= 700;
    };
    assert.equal(await page.locator(".introduction li").count(), 3);
    assert.ok(await isOnScreen(".introduction"));
    const name = `${"a_long_name_".repeat(8)}.csv`;
    await page.getByLabel("Open files").setInputFiles([
      { name, mimeType: "text/csv", buffer: Buffer.from(TRAIN) },
      { name: "mine.json", mimeType: "application/json", buffer: Buffer.from(EXAMPLE) },
    ]);
    await preview.sees(".files", name);
    for (const [view, content] of Object.entries({
      Graph: ".node",
      Row: ".slots",
      Drift: ".empty",
      Compare: ".empty",
      Use: "pre",
      Data: "td",
    })) {
      await preview.tab(view);
      await page.locator(`main ${content}`).first().waitFor();
      const widths = await page.evaluate(() =>
        [document.documentElement, document.querySelector("main [role=tabpanel]")].map((e) => e.scrollWidth - e.clientWidth),
      );
      assert.deepEqual(widths, [0, 0], view);
    }
    await page.getByRole("button", { name: "259.53" }).first().click();
    await preview.sees("td:focus", "259.53");
    assert.ok(await isOnScreen("td:focus"));
    await preview.tab("Graph");
    await page.waitForFunction(() => [...document.querySelectorAll(".node")].every((node) => node.getBoundingClientRect().right <= 360));
  },
  { viewport: { width: 360, height: 700 } },
);

// Firefox's driver cannot change the setting.
if (!isFirefox) {
  onPage("the page follows the system's light or dark setting", async (_, page) => {
    const background = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    assert.ok((await background()) > 200);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.ok((await background()) < 50);
  });
}
