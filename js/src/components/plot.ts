import { type Axis, type Domain, scaleOf, ticksOf } from "../lib/axis";
import { html, iconButton, onResize, set, svg } from "./dom";
import { onDrag } from "./drag";

export interface PlotOptions {
  name: string;
  /** Called when the size or the zoom has changed. */
  redraw(): void;
  zoomable?: boolean;
  left?: number;
}

const [TOP, RIGHT, BOTTOM] = [6, 14, 34];

/** Axes around a clipped `content` group, with zooming by a dragged box or Ctrl and the wheel. */
export class Plot {
  readonly content = svg("g");
  readonly element: HTMLElement;
  width = 0;
  height = 0;
  x = scaleOf({ domain: [0, 1], log: false, label: "" }, [0, 1]);
  y = this.x;
  private readonly axes = svg("g", { class: "ir-axes" });
  private readonly box = svg("rect", { class: "ir-zoom-box", visibility: "hidden" });
  private readonly area = svg(
    "svg",
    {},
    svg("rect", { class: "ir-backdrop", width: "100%", height: "100%" }),
  );
  private readonly reset = iconButton("⟲", "Reset the zoom", () => this.zoomTo(null));
  private size: Domain = [0, 0];
  private held: [Axis, Axis] | null = null;
  private zoom: [Domain, Domain] | null = null;
  private drawn = "";

  constructor(private readonly options: PlotOptions) {
    this.area.append(this.content, this.box);
    const picture = svg("svg", { role: "img", "aria-label": options.name }, this.axes, this.area);
    this.element = html("div", "ir-plot", picture, set(this.reset, { hidden: true }));
    onResize(this.element, (width, height) => {
      this.size = [width, height];
      options.redraw();
    });
    if (options.zoomable) this.listenForZoom();
  }

  /** Set the scales and draw the axes. False while there is no room to draw in. */
  frame(x: Axis, y: Axis, { hold = false, showX = true } = {}): boolean {
    const kind = (axes: Axis[]) => axes.map((axis) => `${axis.label}${axis.log}`).join();
    const sameKind = this.held !== null && kind(this.held) === kind([x, y]);
    if (!sameKind) this.zoom = null;
    if (!this.held || !hold || !sameKind) this.held = [x, y];
    const across = { ...this.held[0], domain: this.zoom?.[0] ?? this.held[0].domain };
    const up = { ...this.held[1], domain: this.zoom?.[1] ?? this.held[1].domain };
    const left = this.options.left ?? 54;
    this.width = this.size[0] - left - RIGHT;
    this.height = this.size[1] - TOP - (showX ? BOTTOM : 2);
    if (this.width < 10 || this.height < 10) return false;
    const state = JSON.stringify([across, up, this.size, showX]);
    if (state !== this.drawn) {
      this.drawn = state;
      this.x = scaleOf(across, [0, this.width]);
      this.y = scaleOf(up, [this.height, 0]);
      set(this.area, { x: left, y: TOP, width: this.width, height: this.height });
      set(this.axes, { transform: `translate(${left} ${TOP})` });
      set(this.reset, { hidden: !this.zoom });
      this.drawAxes(across, up, showX, left);
    }
    return true;
  }

  /** The plotting area, for pointer events. */
  get surface(): SVGElement {
    return this.area;
  }

  /** Where a pointer is, in the pixels of `content`. */
  locate(event: MouseEvent): Domain {
    const point = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = point.matrixTransform(this.content.getScreenCTM()?.inverse());
    return [x, y];
  }

  private drawAxes(across: Axis, up: Axis, showX: boolean, left: number): void {
    const { width, height } = this;
    const marks: SVGElement[] = [];
    let grid = "";
    for (const { value, text } of ticksOf(across, Math.max(2, width / 65))) {
      const x = Math.round(this.x(value)) + 0.5;
      grid += `M${x} 0V${height}`;
      if (showX) marks.push(svg("text", { x, y: height + 13, "text-anchor": "middle" }, text));
    }
    for (const { value, text } of ticksOf(up, Math.max(3, height / 36))) {
      const y = Math.round(this.y(value)) + 0.5;
      grid += `M0 ${y}H${width}`;
      const baseline = showX ? y + 3.5 : Math.min(y + 3.5, height + 1);
      marks.push(svg("text", { x: -5, y: baseline, "text-anchor": "end" }, text));
    }
    const label = { class: "ir-axis-label", "text-anchor": "middle" };
    if (showX) marks.push(svg("text", { ...label, x: width / 2, y: height + 28 }, across.label));
    const upright = `translate(${14 - left} ${height / 2}) rotate(-90)`;
    this.axes.replaceChildren(
      svg("path", { class: "ir-grid", d: grid }),
      svg("rect", { class: "ir-outline", x: 0.5, y: 0.5, width, height }),
      svg("text", { ...label, transform: upright }, up.label),
      ...marks,
    );
  }

  private zoomTo(corners: [Domain, Domain] | null): void {
    const ordered = (scale: Plot["x"], pixels: Domain) =>
      pixels.map((each) => scale.invert(each)).sort((a, b) => a - b) as Domain;
    this.zoom = corners && [ordered(this.x, corners[0]), ordered(this.y, corners[1])];
    this.options.redraw();
  }

  private listenForZoom(): void {
    this.area.classList.add("ir-zoomable");
    this.area.addEventListener("dblclick", () => this.zoomTo(null));
    onDrag(this.area, (down) => {
      const [x0, y0] = this.locate(down);
      let [x1, y1] = [x0, y0];
      return {
        move: (_dx, _dy, event) => {
          [x1, y1] = this.locate(event);
          const corner = { x: Math.min(x0, x1), y: Math.min(y0, y1), visibility: null };
          set(this.box, { ...corner, width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) });
        },
        end: () => {
          set(this.box, { visibility: "hidden" });
          // A flat box zooms in x alone, and an upright one in y.
          const [wide, tall] = [Math.abs(x1 - x0) > 8, Math.abs(y1 - y0) > 8];
          if (wide || tall)
            this.zoomTo([wide ? [x0, x1] : [0, this.width], tall ? [y0, y1] : [0, this.height]]);
        },
      };
    });
    const wheel = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the notebook
      event.preventDefault();
      const factor = event.deltaY > 0 ? 1.15 : 1 / 1.15;
      const about = (at: number, length: number): Domain => [
        at - at * factor,
        at + (length - at) * factor,
      ];
      const [x, y] = this.locate(event);
      this.zoomTo([about(x, this.width), about(y, this.height)]);
    };
    this.area.addEventListener("wheel", wheel, { passive: false });
  }
}
