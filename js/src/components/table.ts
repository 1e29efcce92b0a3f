import type { Group } from "../lib/protocol";
import type { Context, Panel } from "./context";
import { button, byIndex, html, Keyed, set, setText } from "./dom";
import { fileOpener } from "./file-opener";
import { menus } from "./menu";
import { TableRow } from "./table-row";

const OPENERS: Record<string, [text: string, title: string]> = {
  file: ["+ data file", "Open measured data, or drop a file here"],
  series: ["+ series", "Open a file with the whole series, or choose one file for each frame"],
};

export function tablePanel(
  context: Context,
  part: "sample" | "measurements" | "laws" | "controls",
  title: string,
): Panel {
  const heads = new Keyed<string>(html("div", "ir-fields"), byIndex, () => {
    const element = html("span", "ir-caption");
    return { element, update: (text) => setText(element, text) };
  });
  const header = html("div", "ir-row ir-header", html("span"), html("span"), heads.parent);
  const key = (group: Group) => group.id;
  const rows = new Keyed<Group>(html("div"), key, (group) => new TableRow(context, group));
  const body = html("div", `ir-table ir-table-${part}`);
  const opener =
    part === "measurements" || part === "laws" ? fileOpener(context, body, part === "laws") : null;
  const adders = new Keyed<string>(html("span", "ir-adders"), String, (id) => ({
    element:
      id in OPENERS
        ? button(...(OPENERS[id] as [string, string]), () => opener?.choose())
        : button(`+ ${id}`, "", () => context.send({ kind: "add", id, index: 0 })),
    update() {},
  }));
  const summary = html("span", "ir-summary");
  const choices = html("span", "ir-menus");
  const choiceList = menus(context, choices);
  body.append(
    html("div", "ir-scroll", header, rows.parent),
    html("div", "ir-table-foot", adders.parent, summary),
  );
  if (opener) body.append(opener.element);
  return {
    title,
    controls: [choices],
    body,
    draw(parts) {
      const table = parts[part];
      if (!table) return;
      set(header, { hidden: !table.columns.length });
      heads.update(table.columns);
      rows.update(table.groups);
      adders.update(table.addable);
      choiceList.update(table.menus);
      setText(summary, table.summary);
    },
  };
}
