import type { Menu } from "../lib/protocol";
import type { Context } from "./context";
import { html, Keyed, set } from "./dom";

export function menus(context: Context, parent: HTMLElement): Keyed<Menu> {
  const key = (menu: Menu) => JSON.stringify([menu.id, menu.options]);
  return new Keyed<Menu>(parent, key, ({ id, label, options }) => {
    const select = html("select", "", ...options.map((option) => new Option(option, option)));
    let asking = 0;
    select.addEventListener("change", async () => {
      asking++;
      await context.send({ kind: "set", id, value: select.value, live: false });
      asking--;
    });
    const update = (menu: Menu) => {
      set(select, { "aria-label": menu.name });
      if (!asking && select.value !== menu.value) select.value = menu.value;
    };
    return { element: html("label", "ir-menu", label, select), update };
  });
}
