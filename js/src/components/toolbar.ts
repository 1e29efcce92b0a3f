import type { Context, Panel } from "./context";
import { button, html, Keyed, set, setText } from "./dom";
import { exportMenu } from "./export-menu";
import { inspector } from "./inspector";

export function toolbarPanel(context: Context): Panel {
  const command = (name: string) => () => context.send({ kind: "command", name });
  const undo = button("Undo", "Ctrl+Z", command("undo"));
  const redo = button("Redo", "Ctrl+Shift+Z", command("redo"));
  const actions = new Keyed<string>(html("span", "ir-adders"), String, (name) => ({
    element: button(name, "", command(name.toLowerCase())),
    update() {},
  }));
  const progress = set(html("progress"), { max: 1, "aria-label": "Progress" });
  const outcome = set(html("span"), { role: "status" });
  const notes = html("span", "ir-hint");
  const apply = button(
    "Apply",
    "Put these values into the model",
    command("apply"),
    "ir-button ir-primary",
  );
  const cancel = button("", "", command("cancel"));
  const job = html("span", "ir-job", progress, apply, cancel, outcome);
  const files = exportMenu(
    context,
    button("Export…", "", () => {}),
    () => [],
  );
  const selection = inspector(context);
  const bar = html("div", "ir-commands", undo, redo, actions.parent, files.element, job, notes);
  return {
    title: "",
    controls: [],
    body: html("div", "ir-toolbar", selection.element, bar),
    draw({ toolbar }) {
      if (!toolbar) return;
      const { editing } = toolbar;
      set(undo, { hidden: !editing, disabled: !editing?.can_undo });
      set(redo, { hidden: !editing, disabled: !editing?.can_redo });
      set(selection.element, { hidden: !editing });
      actions.update(toolbar.actions);
      files.update(toolbar.exports);
      setText(notes, toolbar.notes.join(" "));
      selection.show(editing?.inspected ?? null);
      set(job, { hidden: !toolbar.job, "data-tone": toolbar.job?.tone ?? null });
      if (!toolbar.job) return;
      set(progress, { hidden: !toolbar.job.running, value: toolbar.job.progress });
      set(apply, { hidden: !toolbar.job.applicable });
      setText(
        cancel,
        toolbar.job.running ? "Cancel" : toolbar.job.applicable ? "Discard" : "Close",
      );
      set(cancel, { hidden: !toolbar.job.running && !editing });
      setText(outcome, toolbar.job.text);
    },
  };
}
