import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { dataFile } from "../files.js";
import type { DataFile } from "../model.js";

export const filesOf = (list: FileList | null | undefined): DataFile[] => Array.from(list ?? [], (file) => dataFile(file.name, file));

export function FileButton({ label, onFiles }: { label: string; onFiles(files: DataFile[]): void }) {
  const choose = (field: HTMLInputElement) => {
    onFiles(filesOf(field.files));
    field.value = ""; // This lets the same file be chosen again.
  };
  return (
    <label class="button">
      {label}
      <input type="file" multiple class="unseen" onChange={({ currentTarget }) => choose(currentTarget)} />
    </label>
  );
}

/** A button that keeps the focus when it has nothing to do. A disabled one would drop it. */
export function Action(props: {
  idle?: boolean;
  class?: string;
  title?: string | undefined;
  onPress(): void;
  children: ComponentChildren;
}) {
  const { idle = false, onPress, ...rest } = props;
  return <button type="button" aria-disabled={idle} onClick={() => idle || onPress()} {...rest} />;
}

/** The second click of a double click lands on whatever the first has put under the pointer, so it is not taken. */
export function once(act: () => void) {
  return (event: MouseEvent) => {
    if (event.detail <= 1) act();
  };
}

/** A list of tabs that the arrow keys move along. */
export function Tabs<Name extends string>(props: {
  label: string;
  names: readonly Name[];
  current: Signal<Name>;
  extra?(name: Name): ComponentChildren;
}) {
  const { label, names, current, extra } = props;
  const move = (event: KeyboardEvent) => {
    const at = names.indexOf(current.value);
    const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    current.value = names.at(to % names.length) as Name;
    ((event.currentTarget as HTMLElement).children[names.indexOf(current.value)] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {names.map((name) => (
        <button
          type="button"
          role="tab"
          key={name}
          aria-selected={name === current.value}
          tabIndex={name === current.value ? 0 : -1}
          onClick={() => (current.value = name)}
        >
          {name}
          {extra?.(name)}
        </button>
      ))}
    </div>
  );
}
