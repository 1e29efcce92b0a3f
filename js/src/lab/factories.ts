import { type ISessionContextDialogs, Toolbar } from "@jupyterlab/apputils";
import {
  ABCWidgetFactory,
  DocumentModel,
  type DocumentRegistry,
  DocumentWidget,
  TextModelFactory,
} from "@jupyterlab/docregistry";
import {
  LabIcon,
  Toolbar as LayoutToolbar,
  notebookIcon,
  saveIcon,
  ToolbarButton,
} from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { toggle } from "../components/dom";
import { type BoardName, connectionOf, type ProjectContext } from "./connection";
import { ProjectView } from "./project-view";

export const NAME = "ipyreflect";
export const CONTINUE = "ipyreflect:continue-in-notebook";
export const ICON = new LabIcon({
  name: "ipyreflect:curve",
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24" fill="none" ' +
    'stroke-linecap="round" stroke-linejoin="round"><path stroke="#8a8f96" stroke-width="1.5" ' +
    'd="M2.5 2.5v19h19"/><path stroke="#2b8fd0" stroke-width="2" d="M5.5 4.5h2.5c1 2 1.500 5 2 ' +
    '7.500c1-3 3-2.500 4 3.500c1-2.500 3-2 4 3c1-1.500 2-1.500 3-.500"/></svg>',
});

export type ProjectWidget = DocumentWidget<ProjectView, DocumentRegistry.ICodeModel>;

/** A model of its own, so that a text editor on the same file shares neither it nor its kernel. */
export class ProjectModelFactory extends TextModelFactory {
  constructor(private readonly kernelName: () => string) {
    super(false);
  }

  override get name(): string {
    return NAME;
  }

  override createNew(options: object = {}): DocumentRegistry.ICodeModel {
    const model = new DocumentModel(options);
    return Object.defineProperty(model, "defaultKernelName", { value: this.kernelName() });
  }
}

export class ProjectWidgetFactory extends ABCWidgetFactory<
  ProjectWidget,
  DocumentRegistry.ICodeModel
> {
  constructor(
    private readonly execute: (command: string) => void,
    private readonly dialogs: ISessionContextDialogs | null,
  ) {
    super({
      name: NAME,
      modelName: NAME,
      fileTypes: [NAME],
      defaultFor: [NAME],
      preferKernel: true,
      canStartKernel: true,
      autoStartDefault: true,
      shutdownOnClose: true,
    });
  }

  /** Lab's setting of this name is meant for notebooks. A project's kernel holds nothing to keep. */
  override get shutdownOnClose(): boolean {
    return true;
  }

  override set shutdownOnClose(_: boolean) {}

  protected createNewWidget(context: ProjectContext): ProjectWidget {
    const save = () => this.execute("docmanager:save");
    const content = new ProjectView(connectionOf(context), save);
    const widget = new DocumentWidget({ content, context });
    const boards = toggle<BoardName>(
      [
        ["model", "Model", "The sample, the plan and the data"],
        ["monitor", "Monitor", "Follow files as they arrive, and be told when to stop"],
      ],
      (name) => content.showBoard(name),
    );
    const items = {
      save: new ToolbarButton({
        icon: saveIcon,
        tooltip: "Save the project",
        onClick: save,
      }),
      boards: new Widget({ node: boards.element }),
      notebook: new ToolbarButton({
        className: "ir-continue",
        icon: notebookIcon,
        label: "Continue in a notebook",
        onClick: () => this.execute(CONTINUE),
      }),
      spacer: LayoutToolbar.createSpacerItem(),
      kernel: Toolbar.createKernelNameItem(context.sessionContext, this.dialogs ?? undefined),
    };
    for (const [name, item] of Object.entries(items)) widget.toolbar.addItem(name, item);
    widget.title.icon = ICON;
    return widget;
  }
}
