/** What an element looks like now, as an SVG picture that needs nothing else. */
export function snapshot(element: HTMLElement): string | null {
  const { width, height } = element.getBoundingClientRect();
  if (width < 50 || height < 20) return null;
  const copy = element.cloneNode(true) as HTMLElement;
  const live = element.querySelectorAll("canvas, input, option");
  for (const [index, twin] of [...copy.querySelectorAll("canvas, input, option")].entries()) {
    const original = live[index];
    if (original instanceof HTMLInputElement) twin.setAttribute("value", original.value);
    if (original instanceof HTMLOptionElement) twin.toggleAttribute("selected", original.selected);
    if (original instanceof HTMLCanvasElement) {
      const image = document.createElement("img");
      for (const { name, value } of twin.attributes) image.setAttribute(name, value);
      image.style.position = getComputedStyle(original).position; // rules for a canvas miss it
      image.src = original.toDataURL();
      twin.replaceWith(image);
    }
  }
  // ipywidgets marks these with an icon from a font that a picture cannot load.
  for (const part of copy.querySelectorAll(".jupyter-widgets-disconnected")) {
    part.classList.remove("jupyter-widgets-disconnected");
  }
  const rules = usedRules(element);
  const [inherited, page] = [getComputedStyle(element), document.createElement("div")];
  for (const name of new Set(`${rules}${copy.outerHTML}`.match(/--jp-[\w-]+/g))) {
    page.style.setProperty(name, inherited.getPropertyValue(name));
  }
  Object.assign(page.style, {
    font: inherited.font,
    color: inherited.color,
    background: inherited.getPropertyValue("--jp-layout-color0"),
    height: `${height}px`,
  });
  page.dataset.jpThemeLight = document.body.dataset.jpThemeLight ?? "true";
  page.append(Object.assign(document.createElement("style"), { textContent: rules }), copy);
  const size = `width="${Math.ceil(width)}" height="${Math.ceil(height)}"`;
  const inner = new XMLSerializer().serializeToString(page);
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject ${size}>${inner}</foreignObject></svg>`;
}

function usedRules(element: HTMLElement): string {
  const used = (rule: CSSRule): boolean => {
    if (rule instanceof CSSStyleRule) {
      return (
        rule.selectorText.startsWith(".ir-") ||
        !!element.querySelector(rule.selectorText.replace(/::[\w-]+$/, "") || "#none")
      );
    }
    return rule instanceof CSSGroupingRule && rule.cssText.includes(".ir-");
  };
  const texts = new Set<string>();
  for (const sheet of document.styleSheets) {
    for (const rule of attempt(() => [...sheet.cssRules]) ?? []) {
      if (attempt(() => used(rule))) texts.add(rule.cssText.replace(/\s+/g, " "));
    }
  }
  return [...texts].join("");
}

/** Another origin's sheets cannot be read, and not every selector can be searched for. */
function attempt<T>(action: () => T): T | null {
  try {
    return action();
  } catch {
    return null;
  }
}
