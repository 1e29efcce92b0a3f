import { extent, padded } from "../lib/axis";
import { elide } from "../lib/format";
import { linePath, pixel } from "../lib/paths";
import type { Line, ProfilePart, Slab } from "../lib/protocol";
import type { Context, Panel } from "./context";
import { byIndex, html, type Item, Keyed, seriesClass, set, setText, svg } from "./dom";
import { onDrag } from "./drag";
import { Plot } from "./plot";

/** Lines of SLD against depth, in a plot that is already framed. */
function profileLines(plot: Plot, parent: SVGElement): Keyed<Line> {
  return new Keyed<Line>(parent, byIndex, () => {
    const element = svg("path");
    const update = (line: Line) => {
      // The media go on for ever, also when a drag has moved the line's ends into view.
      const [first, last] = [line.y[0], line.y.at(-1)].map((sld) => pixel(plot.y(sld ?? 0)));
      const d = `M-9000 ${first}L${linePath(line.x, line.y, plot.x, plot.y).slice(1)}L9000 ${last}`;
      set(element, { class: `ir-line ${seriesClass(line.colour)}`, d });
    };
    return { element, update };
  });
}

export function profilePanel(context: Context): Panel {
  let part: ProfilePart | undefined;
  const plot = new Plot({ name: "SLD profile", redraw, zoomable: true, left: 44 });
  const [bands, curves, plateaus, interfaces] = [svg("g"), svg("g"), svg("g"), svg("g")];
  plot.content.append(bands, curves, plateaus, interfaces);
  const key = (slab: Slab) => String(slab.row);
  const edges = (slab: Slab): [number, number] => [
    slab.start === null ? 0 : Math.max(0, pixel(plot.x(slab.start))),
    slab.end === null ? plot.width : Math.min(plot.width, pixel(plot.x(slab.end))),
  ];

  const lines = profileLines(plot, curves);
  const bandList = new Keyed<Slab>(bands, key, () => {
    const [shade, label] = [
      svg("rect", { height: "100%" }),
      svg("text", { class: "ir-slab-label" }),
    ];
    const update = (slab: Slab) => {
      const [left, right] = edges(slab);
      const width = Math.max(0, right - left);
      set(shade, { class: slab.row % 2 ? "ir-band" : "ir-backdrop", x: left, width });
      const fits = width > 6 * slab.label.length + 4;
      const transform = `translate(${(left + right) / 2} ${fits ? 13 : 5})${fits ? "" : " rotate(-90)"}`;
      set(label, { transform, "text-anchor": fits ? "middle" : "end", dy: fits ? 0 : 3.5 });
      setText(label, width < 11 ? "" : fits ? slab.label : elide(slab.label, 14));
    };
    return { element: svg("g", {}, shade, label), update };
  });

  function handle(what: "end" | "sld"): Item<Slab> {
    const [mark, reach, hint] = [
      svg("path", { class: "ir-mark" }),
      svg("path", { class: "ir-reach" }),
      svg("title"),
    ];
    const element = svg("g", { class: `ir-handle ir-handle-${what}` }, mark, reach, hint);
    let slab: Slab;
    let pointer: number | null = null;
    const at = () => (what === "end" ? plot.x(slab.end ?? 0) : plot.y(slab.sld));
    const place = () => {
      const [position, [left, right]] = [pixel(pointer ?? at()), edges(slab)];
      const inset = Math.min(6, (right - left) / 4);
      const d =
        what === "end"
          ? `M${position} 0V${plot.height}`
          : `M${left + inset} ${position}H${right - inset}`;
      set(mark, { d });
      set(reach, { d });
    };
    onDrag(element, () => {
      const [start, { row }] = [at(), slab];
      const send = (live: boolean) => {
        const value = (what === "end" ? plot.x : plot.y).invert(pointer ?? start);
        context.send({ kind: "profile", row, what, value, live });
      };
      context.dragging(true);
      return {
        move(dx, dy) {
          pointer = start + (what === "end" ? dx : dy);
          place();
          send(true);
        },
        end() {
          context.dragging(false);
          send(false);
          pointer = null;
        },
      };
    });
    const update = (latest: Slab) => {
      slab = latest;
      const name = what === "end" ? slab.moves_end : slab.moves_sld;
      set(element, { "data-moves": name });
      setText(hint, `Drag to change ${name}`);
      place();
    };
    return { element, update };
  }
  const plateauList = new Keyed<Slab>(plateaus, key, () => handle("sld"));
  const interfaceList = new Keyed<Slab>(interfaces, key, () => handle("end"));

  function redraw(): void {
    if (!part) return;
    const depths = extent(
      part.lines.map((line) => line.x),
      false,
    ) ?? [0, 100];
    const levels = [...part.lines.map((line) => line.y), part.slabs.map((slab) => slab.sld)];
    const [low, high] = padded(extent(levels, false) ?? [0, 1], false, 0.12);
    const framed = plot.frame(
      { domain: padded(depths, false, 0.05), log: false, label: "depth (Å)" },
      { domain: [low, high + 0.2 * (high - low)], log: false, label: "SLD (10⁻⁶ Å⁻²)" },
      { hold: context.holding },
    );
    if (!framed) return;
    bandList.update(part.slabs);
    lines.update(part.lines);
    plateauList.update(part.slabs.filter((slab) => slab.moves_sld));
    interfaceList.update(part.slabs.filter((slab) => slab.moves_end && slab.end !== null));
  }

  return {
    title: "SLD profile",
    controls: [html("span", "ir-hint", "drag an interface or a plateau")],
    body: plot.element,
    draw(parts) {
      part = parts.profile;
      redraw();
    },
  };
}
