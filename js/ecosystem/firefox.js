// Playwright 1.65 and later ask Firefox for a command that its long-term release lacks, so an earlier one drives it.
import { firefox } from "playwright-for-firefox";
import which from "which";

/** Returns a headless Firefox: the one named by FIREFOX, or else that on PATH. It resolves no name, so its own services reach nothing. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? which.sync("firefox-esr", { nothrow: true }) ?? which.sync("firefox");
  const firefoxUserPrefs = { "network.dns.disabled": true, "network.captive-portal-service.enabled": false };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
}
