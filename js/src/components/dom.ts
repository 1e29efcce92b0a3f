/** Building and updating elements. Text only ever goes in as text, never as markup. */

type Attributes = Record<string, string | number | boolean | null>;

/** Set only what has changed: every write costs the browser a new layout or paint. */
export function set<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === false) element.removeAttribute(name);
    else {
      const text = value === true ? "" : String(value);
      if (element.getAttribute(name) !== text) element.setAttribute(name, text);
    }
  }
  return element;
}

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: Array<Node | string>
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Array<Node | string>
): SVGElementTagNameMap[K] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return set(element, attributes);
}

export function button(text: string, title: string, act: () => void, className = "ir-button") {
  const element = set(html("button", className, text), { type: "button", title: title || null });
  element.addEventListener("click", act);
  return element;
}

/** A button whose face is a symbol. */
export function iconButton(symbol: string, label: string, act: () => void) {
  return set(button(symbol, label, act, "ir-icon"), { "aria-label": label });
}

/** Buttons of which one is pressed. */
export function toggle<T extends string>(
  choices: Array<[value: T, text: string, title: string]>,
  choose: (value: T) => void,
): { element: HTMLElement; show(value: string): void } {
  const buttons = choices.map(([value, text, title]) =>
    set(
      button(text, title, () => {
        show(value);
        choose(value);
      }),
      { "data-option": value },
    ),
  );
  const show = (value: string) => {
    for (const [i, each] of buttons.entries())
      set(each, { "aria-pressed": `${choices[i]?.[0] === value}` });
  };
  show(choices[0]?.[0] ?? "");
  return { element: html("span", "ir-toggle", ...buttons), show };
}

/** A text box that reports when Enter or leaving it has changed its text. Escape takes it back. */
export function textBox(className: string, label: string, commit: (text: string) => void) {
  const input = set(html("input", className), { "aria-label": label, spellcheck: "false" });
  let shown = "";
  const finish = () => {
    if (input.value === shown) return;
    shown = input.value;
    commit(shown);
  };
  input.addEventListener("blur", finish);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") finish();
    if (event.key === "Escape") input.value = shown;
  });
  const show = (text: string) => {
    const beingTyped = input.value !== shown && input.matches(":focus");
    if (!beingTyped && input.value !== text) input.value = text;
    shown = text;
  };
  return { element: input, show };
}

export interface Item<T> {
  element: Element;
  update(data: T, index: number): void;
}

/** Keeps a parent's children in step with a list, reusing each one for as long as its key lasts. */
export class Keyed<T, I extends Item<T> = Item<T>> {
  items = new Map<string, I>();

  constructor(
    readonly parent: Element,
    private readonly key: (data: T, index: number) => string,
    private readonly create: (data: T) => I,
  ) {}

  update(list: T[]): void {
    const entries = list.map((data, index) => [this.key(data, index), data] as const);
    const wanted = new Map(entries);
    for (const [key, item] of this.items) {
      if (wanted.has(key)) continue;
      this.items.delete(key);
      item.element.remove();
    }
    let next = this.parent.firstElementChild;
    for (const [index, [key, data]] of entries.entries()) {
      const item = this.items.get(key) ?? this.create(data);
      this.items.set(key, item);
      if (item.element === next) next = next.nextElementSibling;
      else this.parent.insertBefore(item.element, next);
      item.update(data, index);
    }
  }
}

export const byIndex = (_: unknown, index: number) => String(index);

export const seriesClass = (colour: number) => `ir-series-${colour % 8}`;

/** Calls back with the element's size whenever it has one. */
export function onResize(element: Element, resized: (width: number, height: number) => void): void {
  new ResizeObserver(([entry]) => {
    if (entry?.contentRect.width && entry.contentRect.height) {
      resized(entry.contentRect.width, entry.contentRect.height);
    }
  }).observe(element);
}
