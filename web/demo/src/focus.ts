/** A control may go away when it is pressed. The browser would then send the keyboard back to the top of the page. */
export function keepFocus(): void {
  let last: { element: Element; region: Element | null } | undefined;
  addEventListener("focusin", ({ target }) => {
    const element = target as Element;
    last = { element, region: element.closest(".pipeline, main, .top") };
  });
  new MutationObserver(() => {
    if (!last || last.element.isConnected || document.activeElement !== document.body) return;
    const region = last.region ?? document.querySelector("main");
    const next = region?.querySelector<HTMLElement>("[data-resume]") ?? region?.querySelector<HTMLElement>("[aria-selected=true], button");
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
