import { DRAG_EVENT } from "../lib/events";
import type { Envelope, Frame, Parts, Request } from "../lib/protocol";
import { RequestQueue } from "../lib/queue";
import { barsPanel } from "./bars";
import { chartsPanel } from "./charts";
import type { Context, Panel } from "./context";
import { cornerPanel } from "./corner";
import { html, iconButton, set, setText } from "./dom";
import { ellipsesPanel } from "./ellipses";
import { download, exportMenu } from "./export-menu";
import { mapsPanel } from "./maps";
import { profilePanel } from "./profile";
import { reflectivityPanel } from "./reflectivity";
import { tablePanel } from "./table";
import { targetsPanel } from "./targets";
import { toolbarPanel } from "./toolbar";

const PANELS: Record<string, (context: Context) => Panel> = {
  sample: (context) => tablePanel(context, "sample", "Sample"),
  measurements: (context) => tablePanel(context, "measurements", "Measurements"),
  controls: (context) => tablePanel(context, "controls", "Drag these"),
  reflectivity: reflectivityPanel,
  profile: profilePanel,
  uncertainty: barsPanel,
  ellipses: ellipsesPanel,
  laws: (context) => tablePanel(context, "laws", "Laws and sample"),
  maps: mapsPanel,
  cuts: (context) => chartsPanel(context, "cuts", "Cuts"),
  film: (context) => chartsPanel(context, "film", "Film"),
  trajectory: (context) => chartsPanel(context, "trajectory", "Against time"),
  corner: cornerPanel,
  targets: targetsPanel,
  toolbar: toolbarPanel,
};
const TABLES = ["sample", "measurements", "laws", "controls", "targets"];
const STALLED = "The kernel is busy or not running. This view will catch up when it answers.";

/** A grid of panels, and the loop from their requests to the frames that they draw. */
export class Board implements Context {
  readonly element = set(html("div", "ipyreflect"), { "data-frame": 0 });
  selected: string | null = null;
  private readonly message = set(html("div", "ir-message"), { role: "alert", hidden: true });
  private readonly panels: Panel[] = [];
  private readonly queue: RequestQueue;
  private parts: Parts = {};
  private refusal: string | null = null;
  private failure: string | null = null;
  private stalled = false;
  private pointerDown = false;
  private draggedElsewhere = false;
  private scheduled = 0;
  private painted = 0;

  constructor(names: string[], post: (envelope: Envelope, buffers: ArrayBuffer[]) => void) {
    this.queue = new RequestQueue({
      send: post,
      stalled: (stalled) => {
        this.stalled = stalled;
        this.showMessage();
      },
    });
    const grid = html("div", "ir-grid-of-panels");
    this.element.append(grid);
    for (const name of names) {
      const panel = PANELS[name]?.(this);
      if (!panel) continue;
      this.panels.push(panel);
      if (panel.title) grid.append(this.framed(name, panel, names.length > 1));
      else this.element.append(panel.body);
    }
    set(grid, { "data-count": grid.childElementCount });
    this.element.append(this.message);
    this.message.addEventListener("click", () => {
      this.refusal = this.failure = null;
      this.showMessage();
    });
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.send({ kind: "command", name: "refresh" });
  }

  get holding(): boolean {
    return this.pointerDown || this.draggedElsewhere;
  }

  send(request: Request, buffers?: ArrayBuffer[]): Promise<string | null> {
    set(this.element, { "data-idle": false });
    return this.queue.push(request, buffers);
  }

  dragging(active: boolean): void {
    this.pointerDown = active;
    window.dispatchEvent(new CustomEvent(DRAG_EVENT, { detail: active }));
  }

  receive(frame: Frame): void {
    const ours = this.queue.answered(frame.ticket, frame.refusal);
    if (ours && frame.download) download(frame.download);
    // A refusal stays up until the next request of this page is answered.
    if (ours) this.refusal = frame.refusal;
    this.failure = frame.failure;
    this.selected = frame.selected;
    this.draggedElsewhere = frame.dragging;
    this.parts = { ...this.parts, ...frame.parts };
    this.scheduled ||= requestAnimationFrame(() => this.paint());
  }

  /** Send what is being typed, as Enter would. */
  commitTyping(): void {
    this.element
      .querySelector("input:focus")
      ?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  }

  close(): void {
    this.queue.close();
    cancelAnimationFrame(this.scheduled);
  }

  private paint(): void {
    this.scheduled = 0;
    for (const panel of this.panels) panel.draw(this.parts);
    this.showMessage();
    set(this.element, { "data-frame": ++this.painted, "data-idle": this.queue.idle });
  }

  private showMessage(): void {
    const text = this.stalled ? STALLED : (this.refusal ?? this.failure);
    setText(set(this.message, { hidden: !text, "data-stalled": this.stalled }), text ?? "");
  }

  private framed(name: string, panel: Panel, expandable: boolean): HTMLElement {
    const section = set(html("section", "ir-panel"), {
      "data-panel": name,
      "aria-label": panel.title,
    });
    const expand = iconButton("⤢", `Enlarge ${panel.title}`, () => {
      set(expand, { "aria-pressed": `${section.toggleAttribute("data-expanded")}` });
    });
    const title = html("span", "ir-title", panel.title);
    const header = html("header", "", title, ...panel.controls);
    const pressed = () =>
      [...header.querySelectorAll<HTMLElement>("[data-option][aria-pressed=true]")].map(
        (each) => each.dataset.option ?? "",
      );
    const menu = exportMenu(
      this,
      iconButton("⤓", `Export ${panel.title}`, () => {}),
      pressed,
    );
    const formats = TABLES.includes(name) ? [] : ["svg", "png", "csv"];
    menu.update(formats.map((format) => ({ label: format.toUpperCase(), what: name, format })));
    header.append(menu.element, set(expand, { hidden: !expandable }));
    section.append(header, panel.body);
    return section;
  }

  private press(event: KeyboardEvent): void {
    const command = event.ctrlKey || event.metaKey;
    const name = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
    if (command && name && !(event.target instanceof HTMLInputElement)) {
      event.preventDefault();
      this.send({ kind: "command", name });
    } else if (command || (event.key === "Enter" && event.shiftKey)) return;
    // The notebook would take plain keys for its own: "dd" deletes the cell.
    event.stopPropagation();
  }
}
