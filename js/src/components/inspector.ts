import { figures, withUnit } from "../lib/format";
import type { Configure, Inspected } from "../lib/protocol";
import type { Context } from "./context";
import { html, iconButton, set, setText, textBox, toggle } from "./dom";

/** The selected parameter: free or fixed, its range, its prior and its link. */
export function inspector(context: Context) {
  let id = "";
  const configure = (what: Configure["what"], text: string[]) =>
    context.send({ kind: "configure", id, what, text });
  const pair = (what: "range" | "prior", labels: string[], placeholders: string[]) => {
    const boxes = labels.map((label) =>
      textBox("ir-short", label, () =>
        configure(
          what,
          boxes.map((box) => box.element.value),
        ),
      ),
    );
    for (const [i, box] of boxes.entries()) box.element.placeholder = placeholders[i] ?? "";
    return boxes;
  };
  const range = pair("range", ["Lowest value", "Highest value"], ["min", "max"]);
  const prior = pair("prior", ["Mean of the prior", "Width of the prior"], ["mean", "σ"]);
  const link = textBox("ir-long", "Link", (text) => configure("link", [text]));
  link.element.placeholder = "2 * other.name";
  const state = toggle(
    [
      ["free", "free", "Let it be fitted"],
      ["fixed", "fixed", "Take it as known"],
    ],
    (choice) => configure("state", [choice]),
  );
  const joined = (label: string, boxes: typeof range, between: string) =>
    html(
      "span",
      "ir-labelled",
      label,
      ...boxes.flatMap((box, i) => (i ? [between, box.element] : [box.element])),
    );
  const [name, remark] = [html("strong"), html("span", "ir-remark")];
  const settings = html(
    "span",
    "ir-settings",
    state.element,
    joined("range", range, "to"),
    joined("prior", prior, "±"),
    joined("link", [link], ""),
  );
  const close = iconButton("×", "Deselect", () => context.send({ kind: "select", id: null }));
  const hint = html(
    "span",
    "ir-hint",
    "Drag a number, or click it to type a value, set its range or link it.",
  );
  const details = html("span", "ir-settings", close, name, settings, remark);
  return {
    element: html("div", "ir-inspector", hint, details),
    show(inspected: Inspected | null): void {
      set(hint, { hidden: inspected !== null });
      set(details, { hidden: inspected === null });
      if (!inspected) return;
      id = inspected.id;
      setText(name, withUnit(inspected.name, inspected.unit));
      setText(remark, inspected.remark);
      set(settings, { hidden: !inspected.editable });
      state.show(inspected.state);
      link.show(inspected.link);
      const text = (value: number | null | undefined) => (value == null ? "" : figures(value, 12));
      for (const [i, box] of range.entries()) box.show(text(inspected.range[i]));
      for (const [i, box] of prior.entries()) box.show(text(inspected.prior[i]));
    },
  };
}
