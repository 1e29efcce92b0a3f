import { ILayoutRestorer, type JupyterFrontEnd } from "@jupyterlab/application";
import { ICommandPalette, ISessionContextDialogs, WidgetTracker } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { IMainMenu } from "@jupyterlab/mainmenu";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { unusedName } from "../lib/lines";
import {
  CONTINUE,
  ICON,
  NAME,
  ProjectModelFactory,
  type ProjectWidget,
  ProjectWidgetFactory,
} from "./factories";

const ID = "ipyreflect:documents";
const [NEW, OPEN_DATA, EDIT] = ["ipyreflect:new", "ipyreflect:open-data", "ipyreflect:edit"];
const CATEGORY = "Reflectometry";
// The names are those of lab/starters.py.
const STARTERS: Record<string, [label: string, file: string, caption: string]> = {
  "new plan": ["Experiment plan", "plan", "Plan an experiment, or fit measured curves"],
  "new growth": ["Growth analysis", "growth", "Follow a film as it grows"],
  two_layers: ["Example: two layers", "two-layers", "Two layers on silicon, planned on OFFSPEC"],
  bilayer: ["Example: bilayer plan", "bilayer", "A lipid bilayer, planned in two contrasts"],
  dmpc: ["Example: bilayer data", "dmpc", "A DMPC bilayer as measured on CRISP"],
  dppg: ["Example: monolayer", "dppg", "A lipid monolayer on water, as measured on SURF"],
  yig: ["Example: magnetic film", "yig", "Platinum on a garnet, in both spin states"],
  growth: ["Example: growing film", "dip", "An organic film that was followed with X-rays"],
};

async function namesIn({ serviceManager }: JupyterFrontEnd, folder: string): Promise<string[]> {
  const { content } = await serviceManager.contents.get(folder, { content: true });
  return (content as Array<{ name: string }>).map(({ name }) => name);
}

function writeText({ serviceManager }: JupyterFrontEnd, path: string, content: string) {
  return serviceManager.contents.save(path, { type: "file", format: "text", content });
}

async function continueInNotebook(app: JupyterFrontEnd, { content, context }: ProjectWidget) {
  await content.flush();
  const [folder, stem] = [
    PathExt.dirname(context.path),
    PathExt.basename(context.path, ".reflect"),
  ];
  const taken = await namesIn(app, folder);
  const copy = unusedName(`${stem}-for-notebook`, ".reflect", taken);
  const { cells, needs_copy } = await content.connection.notebook(copy);
  if (needs_copy) await writeText(app, PathExt.join(folder, copy), context.model.toString());
  const kernel = context.sessionContext.session?.kernel?.name ?? "python3";
  const notebook = {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: kernel, display_name: kernel } },
    cells: cells.map((source) => ({
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
      execution_count: null,
    })),
  };
  const path = PathExt.join(folder, unusedName(stem, ".ipynb", taken));
  await app.serviceManager.contents.save(path, {
    type: "notebook",
    format: "json",
    content: notebook,
  });
  await app.commands.execute("docmanager:open", { path });
}

export async function activate(app: JupyterFrontEnd): Promise<void> {
  const [launcher, palette, menu, restorer, registry, dialogs] = await Promise.all([
    app.resolveOptionalService(ILauncher),
    app.resolveOptionalService(ICommandPalette),
    app.resolveOptionalService(IMainMenu),
    app.resolveOptionalService(ILayoutRestorer),
    app.resolveOptionalService(ISettingRegistry),
    app.resolveOptionalService(ISessionContextDialogs),
  ]);
  const { commands, docRegistry } = app;
  let browser: IDefaultFileBrowser | null = null;
  app.started.then(async () => {
    // Notebook 7 has pages with no file browser, and asking for one there is an error.
    if (!commands.hasCommand("filebrowser:open-path")) return;
    browser = await app.resolveOptionalService(IDefaultFileBrowser);
  });
  let settings: ISettingRegistry.ISettings | undefined;
  const settingsLoaded = registry?.load(ID).then((loaded) => {
    settings = loaded;
  });
  const setting = (name: string, usual: string) => String(settings?.get(name).composite ?? usual);
  const tracker = new WidgetTracker<ProjectWidget>({ namespace: NAME });
  const factory = new ProjectWidgetFactory((command) => commands.execute(command), dialogs);
  docRegistry.addFileType({
    name: NAME,
    displayName: "Reflectometry project",
    extensions: [".reflect"],
    mimeTypes: ["application/json"],
    icon: ICON,
  });
  docRegistry.addModelFactory(new ProjectModelFactory(() => setting("kernel", "")));
  docRegistry.addWidgetFactory(factory);
  factory.widgetCreated.connect((_, widget) => {
    widget.context.pathChanged.connect(() => tracker.save(widget));
    tracker.add(widget);
  });
  restorer?.restore(tracker, {
    command: "docmanager:open",
    args: ({ context }) => ({ path: context.path, factory: NAME }),
    name: ({ context }) => context.path,
    when: settingsLoaded,
  });

  async function create(folder: string, stem: string, name: string, file: string | null) {
    const path = PathExt.join(folder, unusedName(stem, ".reflect", await namesIn(app, folder)));
    await writeText(app, path, "");
    const widget: ProjectWidget = await commands.execute("docmanager:open", {
      path,
      factory: NAME,
    });
    widget.content.connection.start = { name, file, instrument: setting("instrument", "OFFSPEC") };
    return widget;
  }
  const current = () =>
    tracker.currentWidget === app.shell.currentWidget ? tracker.currentWidget : null;
  const starter = (name: unknown) => STARTERS[String(name)] ?? ["New project", "plan", ""];
  const selected = () => [...(browser?.selectedItems() ?? [])];

  commands.addCommand(NEW, {
    label: ({ name, isPalette }) => {
      const [label] = starter(name);
      return isPalette && String(name).startsWith("new") ? `New ${label.toLowerCase()}` : label;
    },
    caption: ({ name }) => starter(name)[2],
    icon: ({ isPalette }) => (isPalette ? undefined : ICON),
    execute: ({ name = "new plan", cwd }) =>
      create(String(cwd ?? browser?.model.path ?? ""), starter(name)[1], String(name), null),
  });
  commands.addCommand(OPEN_DATA, {
    label: "Open with ipyreflect",
    caption: "Make a project around these data. A folder is a series of frames.",
    icon: ICON,
    isVisible: () =>
      selected().length === 1 && !/\.(reflect|ipynb|py|md)$/i.test(selected()[0]?.name ?? ""),
    execute: (given) => {
      const path = String(given.path ?? selected()[0]?.path);
      const file = PathExt.basename(path);
      return create(PathExt.dirname(path), file.replace(/(?<=.)\.\w+$/, ""), "new plan", file);
    },
  });
  commands.addCommand(CONTINUE, {
    label: "Continue in a notebook",
    isEnabled: () => current()?.content.connection.status.state === "open",
    execute: () => {
      const widget = current();
      return widget?.content.connection.status.state === "open" && continueInNotebook(app, widget);
    },
  });
  const isEnabled = (widget: unknown) => widget !== null && widget === tracker.currentWidget;
  for (const step of ["undo", "redo"] as const) {
    const id = `${EDIT}-${step}`;
    const label = step === "undo" ? "Undo" : "Redo";
    commands.addCommand(id, { label, execute: () => current()?.content.command(step) });
    menu?.editMenu.undoers[step].add({ id, isEnabled });
  }
  commands.addCommand(`${EDIT}-restart`, {
    label: "Restart Kernel",
    execute: () => current()?.context.sessionContext.restartKernel(),
  });
  menu?.kernelMenu.kernelUsers.restartKernel.add({ id: `${EDIT}-restart`, isEnabled });
  app.contextMenu.addItem({ command: OPEN_DATA, selector: ".jp-DirListing-item", rank: 1.5 });
  for (const [rank, name] of Object.keys(STARTERS).entries()) {
    launcher?.add({ command: NEW, args: { name }, category: CATEGORY, categoryRank: 10, rank });
    palette?.addItem({ command: NEW, args: { name, isPalette: true }, category: CATEGORY, rank });
  }
  palette?.addItem({ command: CONTINUE, category: CATEGORY });
}
