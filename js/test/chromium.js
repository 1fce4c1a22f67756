// Starts the browsers for tests and benchmarks. Chromium is the one named by CHROMIUM, or else the first on PATH.
import { chromium, firefox } from "playwright-core";
import which from "which";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Returns a headless Playwright browser, which the caller closes. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Returns a headless Firefox: the one named by FIREFOX, or else that on PATH. It resolves no name, so its own services reach nothing. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? which.sync("firefox-esr", { nothrow: true }) ?? which.sync("firefox");
  const firefoxUserPrefs = { "network.dns.disabled": true, "network.captive-portal-service.enabled": false };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
}
