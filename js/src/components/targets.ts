import type { Target } from "../lib/protocol";
import type { Context, Panel } from "./context";
import { html, iconButton, Keyed, set, setText, textBox } from "./dom";
import { menus } from "./menu";
import { NumberField } from "./number-field";

export function targetsPanel(context: Context): Panel {
  const rows = new Keyed<Target>(
    html("div"),
    (target) => target.name,
    ({ name, field }) => {
      const number = new NumberField(context, field, true);
      const [estimate, status] = [
        html("div", "ir-hint"),
        set(html("div", "ir-status"), { role: "status" }),
      ];
      const bar = set(html("progress"), { max: 1, "aria-label": `Counts needed for ${name}` });
      const remove = iconButton("×", `Remove the target for ${name}`, () =>
        context.send({ kind: "remove", id: name, index: 0 }),
      );
      const element = html(
        "div",
        "ir-target",
        html("div", "", html("strong", "", name), estimate),
        number.element,
        remove,
        bar,
        status,
      );
      const update = (target: Target) => {
        set(element, { "data-target": target.state });
        number.update(target.field);
        setText(estimate, target.estimate);
        setText(status, target.text);
        set(bar, { value: target.progress.toFixed(3) });
      };
      return { element, update };
    },
  );
  const adding = html("span", "ir-menus");
  const choices = menus(context, adding);
  const empty = html("div", "ir-empty", "Add a target to be told when to stop.");
  const watch = textBox("", "Files to watch", (value) =>
    context.send({ kind: "set", id: "watched path", value, live: false }),
  );
  watch.element.placeholder = "a file, a folder, or reduced/*.ort";
  return {
    title: "Targets",
    controls: [adding],
    body: html(
      "div",
      "ir-stack",
      html("label", "ir-watch", "Watch", watch.element),
      html("div", "ir-scroll", rows.parent, empty),
    ),
    draw({ targets }) {
      rows.update(targets?.targets ?? []);
      watch.show(targets?.watch ?? "");
      choices.update(targets?.menus ?? []);
      set(empty, { hidden: !!targets?.targets.length });
    },
  };
}
