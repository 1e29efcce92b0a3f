import type { Download, Exportable } from "../lib/protocol";
import type { Context } from "./context";
import { button, html, Keyed, set } from "./dom";

/** A button that unfolds a row of files to get. `options` are read at the time of the click. */
export function exportMenu(context: Context, opener: HTMLElement, options: () => string[]) {
  const choices = set(html("span", "ir-export-choices"), { hidden: true });
  const element = html("span", "ir-export", opener, choices);
  const show = (open: boolean) => {
    set(choices, { hidden: !open });
    set(opener, { "aria-expanded": `${open}` });
  };
  const list = new Keyed<Exportable>(
    choices,
    ({ label }) => label,
    ({ label, what, format }) => ({
      element: button(label, "", () => {
        context.send({ kind: "export", what, format, options: options() });
        opener.focus();
        show(false);
      }),
      update() {},
    }),
  );
  opener.addEventListener("click", () => show(choices.hidden));
  element.addEventListener("keydown", (event) => event.key === "Escape" && show(false));
  element.addEventListener("focusout", ({ relatedTarget }) => {
    // Safari gives a clicked button no focus, and names no target.
    if (relatedTarget instanceof Node && !element.contains(relatedTarget)) show(false);
  });
  show(false);
  return {
    element,
    update(exports: Exportable[]) {
      set(element, { hidden: !exports.length });
      list.update(exports);
    },
  };
}

export function download({ name, content }: Download): void {
  const href = URL.createObjectURL(new Blob([content.slice()]));
  set(html("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
