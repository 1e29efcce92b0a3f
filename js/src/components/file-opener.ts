import type { Context } from "./context";
import { button, html, set, setText } from "./dom";

// Above this, the Jupyter server closes the websocket.
const LARGEST_UPLOAD = 10_000_000;
const OPTIONS: Array<[name: string, label: string, example: string]> = [
  ["columns", "columns", "q, r, dr, dq"],
  ["wavelength", "wavelength (Å)", "1.5406"],
  ["q_unit", "q unit", "1/nm"],
];

/** A file picker and drop target. Where a file needs telling, it asks and tries again. */
export function fileOpener(context: Context, dropTarget: HTMLElement, together: boolean) {
  const picker = set(html("input"), { type: "file", multiple: true, hidden: true });
  const question = html("p");
  const inputs = OPTIONS.map(([name, , example]) =>
    set(html("input"), { name, placeholder: example }),
  );
  const log = set(html("input"), { type: "checkbox", name: "log", value: "yes" });
  const form = set(html("form", "ir-ask"), { hidden: true });
  const refused: Array<[File[], string]> = [];

  const showNext = () => {
    set(form, { hidden: !refused.length });
    setText(question, refused[0]?.[1] ?? "");
  };
  const open = async (files: File[], options: Record<string, string>) => {
    const names = files.map(({ name }) => name);
    const refusal =
      files.reduce((sum, { size, name }) => sum + size + name.length + 12, 0) > LARGEST_UPLOAD
        ? `${names.length > 1 ? "These files are" : `${names[0]} is`} over 10 MB. Use “Open with ipyreflect” in the file browser, or Python.`
        : await context.send(
            { kind: "open", names, options },
            await Promise.all(files.map((file) => file.arrayBuffer())),
          );
    if (refusal) refused.push([files, refusal]);
    showNext();
  };
  const openAll = async (files: FileList | null | undefined) => {
    const all = [...(files ?? [])];
    for (const some of together && all.length ? [all] : all.map((file) => [file]))
      await open(some, {});
    picker.value = "";
  };
  const retry = () => {
    const [files] = refused.shift() ?? [];
    const entries = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    if (files) open(files, Object.fromEntries(entries));
  };
  const skip = () => {
    refused.shift();
    showNext();
  };

  form.append(
    question,
    ...inputs.map((input, i) => html("label", "", OPTIONS[i]?.[1] ?? "", input)),
    html("label", "", "R is log₁₀", log),
    html("div", "ir-adders", button("Open", "", retry), button("Skip", "", skip)),
  );
  form.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target instanceof HTMLInputElement && retry(),
  );
  picker.addEventListener("change", () => openAll(picker.files));
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    dropTarget.addEventListener(type, (event) => {
      event.preventDefault();
      event.stopPropagation();
      set(dropTarget, { "data-dropping": type === "dragover" });
      if (type === "drop") openAll(event.dataTransfer?.files);
    });
  }
  return { element: html("div", "", picker, form), choose: () => picker.click() };
}
