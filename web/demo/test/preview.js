// Runs "skewless preview", and drives its page as a user would: in Chromium or, with BROWSER=firefox, in Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launchFirefox } from "../../../js/ecosystem/firefox.js";
import { launchChromium } from "../../../js/test/chromium.js";

export const inRepository = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
export const CLI = inRepository("bin/skewless");
export const TRAIN = readFileSync(inRepository("examples/churn/train.csv"), "utf8");
export const EXAMPLE = readFileSync(inRepository("web/demo/static/example.json"), "utf8");
export const isFirefox = process.env.BROWSER === "firefox";

/** The example without its model, so that a test may change the slots. */
export const FEATURES = (() => {
  const { features, outputs, tables: _, ...spec } = JSON.parse(EXAMPLE);
  const isOfModel = (name) => ["score", "probabilities", "prediction", "reasons", "probability", "complement"].includes(name.name ?? name);
  const kept = Object.fromEntries(Object.entries(features).filter(([name]) => !isOfModel(name)));
  return JSON.stringify({ ...spec, features: kept, outputs: outputs.filter((name) => !isOfModel(name)) }, null, 1);
})();

/** The example's rows, that many times over. */
export const repeated = (times) => TRAIN + TRAIN.slice(TRAIN.indexOf("\n") + 1).repeat(times - 1);

/** Returns the page's address and the server's process, which the caller kills. */
export async function serve(...args) {
  const server = spawn(CLI, ["preview", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  const complaint = text(server.stderr);
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), complaint.then(() => [])]);
  if (url === undefined) throw new Error(await complaint);
  return { url, server };
}

// Inside the checkout, a snippet can import the package and the Go host by name.
mkdirSync(inRepository("build"), { recursive: true });
export const scratch = mkdtempSync(inRepository("build/_page"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function file(name, contents) {
  writeFileSync(join(scratch, name), contents);
  return join(scratch, name);
}

/** Runs a program, and returns what it printed. The status 1 is a verdict of the command's, and no failure. */
export function run(command, ...args) {
  try {
    return execFileSync(command, args, { cwd: scratch, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
  } catch (error) {
    if (command === CLI && error.status === 1 && error.stdout !== "") return error.stdout;
    throw error;
  }
}

export const fittedByTheCommand = (spec, rows, ...flags) => run(CLI, "fit", file("spec.json", spec), file("rows.csv", rows), ...flags);

/** Starts a browser and a server. It returns a way to declare a test on a page of its own, which must raise no error and reach no other origin. */
export async function pageTests() {
  const [browser, { url, server }] = await Promise.all([isFirefox ? launchFirefox() : launchChromium(), serve()]);
  after(async () => {
    server.kill();
    await browser.close();
  });
  return (name, body, { args, ...options } = {}) =>
    test(name, async (t) => {
      const own = args && (await serve(...args()));
      t.after(() => own?.server.kill());
      const preview = await Preview.open(browser, own?.url ?? url, options);
      try {
        await body(preview, preview.page);
      } catch (error) {
        t.diagnostic((await preview.page.locator("body").innerText()).replace(/\s+/g, " "));
        throw error;
      } finally {
        await preview.close();
      }
    });
}

export class Preview {
  /** Errors, breaches of the content security policy, and requests to any other origin. */
  faults = [];

  static async open(browser, url, options) {
    const preview = new Preview();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT_MS ?? 90_000));
    page.on("pageerror", (error) => preview.faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && preview.faults.push(message.text()));
    page.on("request", (request) => {
      if (/^https?:/.test(request.url()) && new URL(request.url()).origin !== new URL(url).origin) preview.faults.push(request.url());
    });
    await page.goto(url);
    await page.locator(".card").first().waitFor();
    return Object.assign(preview, { page });
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  press(name, within = "body") {
    return this.page.locator(within).getByRole("button", { name, exact: true }).first().click();
  }

  /** Waits until some element that the selector finds has that text. */
  sees(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  card(name, hasText) {
    return this.page.getByRole("article", { name, exact: true }).filter({ hasText });
  }

  /** Drops files from the disk, given as their contents by name, on the editor, which must not take them for text. */
  async drop(files) {
    const paths = Object.entries(files).map(([name, contents]) => file(name, contents));
    const { x, y } = await this.page.locator(".pipeline").boundingBox();
    const place = { x: x + 150, y: Math.min(y + 150, this.page.viewportSize().height - 10) };
    await (isFirefox ? this.#dropInFirefox(paths, place) : this.#dropInChromium(paths, place));
  }

  /** The browser itself makes the events, as it does for a drag from the desktop. */
  async #dropInChromium(files, place) {
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, ...place, data: { items: [], files, dragOperationsMask: 1 } });
    }
    await session.detach();
  }

  /** Firefox's driver cannot drag from the desktop. The files are still the disk's, taken through a field. */
  async #dropInFirefox(paths, place) {
    await this.page.evaluate(() =>
      document.body.append(Object.assign(document.createElement("input"), { type: "file", multiple: true, id: "drag" })),
    );
    await this.page.locator("#drag").setInputFiles(paths);
    await this.page.locator("#drag").evaluate((field, { x, y }) => {
      const dataTransfer = new DataTransfer();
      for (const file of field.files) dataTransfer.items.add(file);
      field.remove();
      document.elementFromPoint(x, y).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, place);
  }

  /** Drops files, and waits until the last of them is open. */
  async open(files) {
    await this.drop(files);
    await this.sees(".files", Object.keys(files).at(-1));
  }

  async follow(row) {
    await this.page.getByLabel("Follow row").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.type(String(row));
  }

  /** Pastes a pipeline over the text. */
  async write(pipeline) {
    await this.tab("Text");
    const editor = this.page.getByRole("textbox", { name: "Pipeline file" });
    await editor.focus();
    await editor.evaluate((element, pasted) => {
      // Selecting all is part of the same task, since a draft that arrived in between would take the selection away.
      const modifier = navigator.platform.startsWith("Mac") ? "metaKey" : "ctrlKey";
      element.dispatchEvent(new KeyboardEvent("keydown", { key: "a", [modifier]: true, bubbles: true, cancelable: true }));
      const event = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData: { getData: () => pasted } });
      element.dispatchEvent(event);
    }, pipeline);
  }

  /** Returns the file that a download button gives. It is read from the link, since Firefox's driver cannot see downloads. */
  async download(name) {
    await this.tab("Use");
    await this.page.evaluate(() => {
      const { createObjectURL } = URL;
      globalThis.saved = new Promise((resolve) => {
        URL.createObjectURL = (blob) => {
          URL.createObjectURL = createObjectURL;
          resolve(blob.text());
          return createObjectURL(blob);
        };
      });
    });
    await this.page.locator(".primary[aria-disabled=false]").waitFor();
    const saving = isFirefox ? undefined : this.page.waitForEvent("download");
    await this.press(`Download ${name}`);
    return saving ? text(await (await saving).createReadStream()) : this.page.evaluate(() => globalThis.saved);
  }

  /** Returns the code that the Use tab shows for a language. */
  async snippet(language) {
    await this.tab("Use");
    await this.tab(language);
    return this.page.locator("pre").textContent();
  }
}
