import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { PageConfig } from "@jupyterlab/coreutils";
import { quietDrags } from "./quiet-drags";
import "../style/index.css";
import "../style/lab.css";

type Part = { activate(app: JupyterFrontEnd): Promise<void> };

/** Voilà loads every Lab extension, but lacks packages that these import. So they come later. */
function outsideVoila(name: string, description: string, load: () => Promise<Part> | null) {
  const plugin: JupyterFrontEndPlugin<void> = {
    id: `ipyreflect:${name}`,
    description,
    autoStart: true,
    activate: async (app) => (/voil/i.test(app.name) ? undefined : (await load())?.activate(app)),
  };
  return plugin;
}

export default [
  quietDrags,
  outsideVoila(
    "documents",
    "Opens .reflect projects, and makes new ones from the launcher and from data files.",
    // Notebook 7's page for a notebook opens no project.
    () => (PageConfig.getOption("notebookPage") === "notebooks" ? null : import("./documents")),
  ),
  outsideVoila(
    "stills",
    "Saves a picture of each view with its notebook, and shows it when there is no kernel.",
    () => import("./stills"),
  ),
];
