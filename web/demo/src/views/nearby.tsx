import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { inputsInSight } from "../state.js";

/** Tells whether an element is in or near the part of its panel that is in sight. */
export function useIsNear(host: { current: Element | null }): boolean {
  const [isNear, setNear] = useState(false);
  useLayoutEffect(() => {
    const element = host.current as Element;
    const options = { root: element.closest("[role=tabpanel]"), rootMargin: "300px" };
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), options);
    observer.observe(element);
    return () => observer.disconnect();
  }, [host]);
  return isNear;
}

/** A lane of cards that is made only while it is near the window. Meanwhile it keeps its height, and its name for the browser's search. */
export function Nearby({ name, isEager, children }: { name: string; isEager: boolean; children: ComponentChildren }) {
  const host = useRef<HTMLElement>(null);
  const height = useRef(180);
  const isNear = useIsNear(host);
  const isShown = isNear || isEager;
  useLayoutEffect(() => {
    if (isNear) inputsInSight.add(name);
    return () => void inputsInSight.delete(name);
  }, [isNear, name]);
  if (!isShown && host.current?.childElementCount) height.current = host.current.offsetHeight;
  return (
    <section class="lane" ref={host} style={isShown ? undefined : { height: `${height.current}px` }}>
      {isShown ? children : name}
    </section>
  );
}
