import type { JupyterFrontEnd } from "@jupyterlab/application";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import { html, set } from "../components/dom";
import { snapshot } from "./snapshot";

const MIME = "application/vnd.ipyreflect.view+json";
const WIDGET = "application/vnd.jupyter.widget-view+json";
const SVG = "image/svg+xml";
const NOTICE = "This is a still picture. Run the cell to make it live.";

/** Shows the widget for as long as the kernel has it, and otherwise its last picture. */
class LiveOrStill extends Panel implements IRenderMime.IRenderer {
  private model: IRenderMime.IMimeModel | null = null;
  private shown: Widget | null = null;
  private liveId: string | null = null;
  private readonly timer = setInterval(() => this.choose(), 400);

  constructor(private readonly notebook: NotebookPanel) {
    super();
    notebook.context.saveState.connect((_, state) => state === "started" && this.keep(), this);
    // The views of a kernel that goes are taken down, so the picture is taken first.
    notebook.sessionContext.statusChanged.connect((_, status) => {
      if (/restarting|terminating|dead/.test(status)) this.keep();
    }, this);
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    this.model = model;
    await this.choose();
  }

  override dispose(): void {
    clearInterval(this.timer);
    super.dispose();
  }

  private async choose(): Promise<void> {
    if (!this.model) return;
    const { model_id } = this.model.data[MIME] as { model_id: string };
    const kernel = this.notebook.sessionContext.session?.kernel;
    const id = kernel?.status !== "dead" && kernel?.hasComm(model_id) ? model_id : null;
    if (this.shown && id === this.liveId) return;
    this.keep();
    this.shown?.dispose();
    this.liveId = id;
    const renderer = id ? this.notebook.content.rendermime.createRenderer(WIDGET) : null;
    this.shown = renderer ?? new Widget({ node: this.still(this.model.data) });
    this.addWidget(this.shown);
    await renderer?.renderModel(this.model);
  }

  /** As an image, which can run nothing, whoever wrote the notebook. */
  private still({ [SVG]: svg, "image/png": png }: IRenderMime.IMimeModel["data"]): HTMLElement {
    const src = svg
      ? `data:${SVG},${encodeURIComponent(String(svg))}`
      : png && `data:image/png;base64,${png}`;
    const picture = src ? [set(html("img"), { src: String(src), alt: "An ipyreflect view" })] : [];
    return html(
      "div",
      "ir-still",
      html("p", "", src ? NOTICE : "Run the cell to see this view."),
      ...picture,
    );
  }

  private keep(): void {
    const drawn = this.shown?.node.querySelector(".ipyreflect:not([data-frame='0'])");
    const svg = this.liveId && this.shown && drawn ? snapshot(this.shown.node) : null;
    if (!svg || !this.model || svg === this.model.data[SVG]) return;
    const { "image/png": _, ...rest } = this.model.data;
    this.model.setData({ data: { ...rest, [SVG]: svg } });
  }
}

export async function activate(app: JupyterFrontEnd): Promise<void> {
  const tracker = await app.resolveOptionalService(INotebookTracker);
  const equip = (notebook: NotebookPanel) =>
    notebook.content.rendermime.addFactory(
      { safe: true, mimeTypes: [MIME], createRenderer: () => new LiveOrStill(notebook) },
      -20, // before the widget manager's
    );
  tracker?.forEach(equip);
  tracker?.widgetAdded.connect((_, notebook) => equip(notebook));
}
