import type { Axis } from "../lib/axis";
import { DIVERGING, type Palette, SEQUENTIAL } from "../lib/colours";
import { powerOfTen } from "../lib/format";
import { pixel } from "../lib/paths";
import type { MapsPart } from "../lib/protocol";
import type { Context, Panel } from "./context";
import { button, html, set, setText, svg } from "./dom";
import { onDrag } from "./drag";
import { Plot } from "./plot";

const PLAY_SECONDS = 8;
const KEY_MOVES: Record<string, [number, number]> = {
  ArrowUp: [1, 0],
  ArrowDown: [-1, 0],
  ArrowRight: [0, 1],
  ArrowLeft: [0, -1],
};

/** An axis through the middle of each pixel. */
function pixelAxis(centres: Float64Array, label: string): Axis {
  const [first = 0, last = 1] = [centres[0], centres.at(-1)];
  const half = centres.length > 1 ? (last - first) / (centres.length - 1) / 2 : 0.01;
  return { domain: [first - half, last + half], log: false, label };
}

function colourBar({ gradient }: Palette, title: string) {
  const [low, high] = [html("span"), html("span")];
  const ramp = set(html("span", "ir-colour-ramp"), { style: `background:${gradient}` });
  const show = (from: string, to: string) => {
    setText(low, from);
    setText(high, to);
  };
  return { element: html("span", "ir-colour-bar", title, low, ramp, high), show };
}

export function mapsPanel(context: Context): Panel {
  let part: MapsPart | undefined;
  /** Where the user has put the crosshair, until Python has answered. */
  let wanted: [t: number, q: number] | null = null;
  let playing = false;
  const cursor = () => wanted ?? (part?.cursor as [number, number]);

  async function moveTo([t, q]: [number, number], live: boolean): Promise<void> {
    wanted = [t, q];
    const asked = wanted;
    for (const map of maps) map.drawCursor();
    await context.send({ kind: "cursor", t, q, live });
    if (wanted === asked && !live) wanted = null;
  }

  function map(name: "data" | "model" | "residual", palette: Palette) {
    const canvas = html("canvas", "ir-map");
    const plot = new Plot({ name: `${name} map`, redraw, left: name === "data" ? 48 : 34 });
    let drawn: MapsPart["data"] | undefined;
    const cross = svg("path", { class: "ir-crosshair" });
    const edge = svg("path", { class: "ir-crosshair-edge" });
    plot.content.append(edge, cross);
    plot.element.prepend(canvas, html("div", "ir-chart-title ir-map-title", name));
    set(plot.element, { tabindex: 0, "aria-label": `Crosshair on the ${name} map` });
    const under = (event: MouseEvent): [number, number] => {
      const [x, y] = plot.locate(event);
      return [plot.y.invert(y), plot.x.invert(x)];
    };
    plot.surface.addEventListener("click", (event) => moveTo(under(event), false));
    onDrag(plot.surface, () => {
      playing = false;
      context.dragging(true);
      return {
        move: (_dx, _dy, event) => moveTo(under(event), true),
        end() {
          context.dragging(false);
          moveTo(cursor(), false);
        },
      };
    });
    plot.element.addEventListener("keydown", (event) => {
      const move = KEY_MOVES[event.key];
      if (!move || !part) return;
      event.preventDefault();
      const step = (axis: Float64Array) => (axis[1] ?? 0) - (axis[0] ?? 0);
      moveTo([cursor()[0] + move[0] * step(part.t), cursor()[1] + move[1] * step(part.q)], false);
    });
    const drawCursor = () => {
      const [t, q] = cursor();
      const d = `M0 ${pixel(plot.y(t))}H${plot.width}M${pixel(plot.x(q))} 0V${plot.height}`;
      for (const line of [edge, cross]) set(line, { d });
    };
    function redraw(): void {
      if (
        !part ||
        !plot.frame(pixelAxis(part.q, "q (Å⁻¹)"), pixelAxis(part.t, name === "data" ? "t" : ""))
      )
        return;
      const image = new ImageData(part.q.length, part.t.length);
      const [levels, pixels] = [part[name], new Uint32Array(image.data.buffer)];
      let same = canvas.width === image.width && drawn?.length === levels.length;
      for (let i = 0; i < levels.length; i++) {
        pixels[i] = palette.table[levels[i] as number] as number;
        same &&= levels[i] === drawn?.[i];
      }
      drawn = levels;
      const [left, top] = ["x", "y"].map((side) => plot.surface.getAttribute(side));
      const style = `left:${left}px;top:${top}px;width:${plot.width}px;height:${plot.height}px`;
      set(canvas, {
        width: image.width,
        height: image.height,
        style,
        "data-gaps": levels.includes(0),
      });
      // The data's map rarely changes, and an untouched canvas is not painted again.
      if (!same) canvas.getContext("2d")?.putImageData(image, 0, 0);
      drawCursor();
    }
    return { element: plot.element, redraw, drawCursor };
  }

  async function play(): Promise<void> {
    playing = !playing;
    if (!part || !playing) return;
    const [first = 0, last = 1] = [part.t[0], part.t.at(-1)];
    const from = cursor()[0] < last - 0.02 * (last - first) ? cursor()[0] : first;
    const began = performance.now();
    setText(playButton, "Pause");
    context.dragging(true);
    while (playing && playButton.isConnected) {
      const t = from + ((last - first) * (performance.now() - began)) / (1000 * PLAY_SECONDS);
      playing = t < last;
      await Promise.all([
        moveTo([Math.min(t, last), cursor()[1]], true),
        new Promise(requestAnimationFrame),
      ]);
    }
    setText(playButton, "Play");
    context.dragging(false);
    moveTo(cursor(), false);
  }

  const maps = [map("data", SEQUENTIAL), map("model", SEQUENTIAL), map("residual", DIVERGING)];
  const [levels, residuals] = [
    colourBar(SEQUENTIAL, "R"),
    colourBar(DIVERGING, "log₁₀ data/model"),
  ];
  const missing = html(
    "span",
    "ir-colour-bar",
    html("span", "ir-colour-ramp ir-missing"),
    "not measured",
  );
  const playButton = button("Play", "Run through time", play);
  const pictures = html("div", "ir-maps", ...maps.map(({ element }) => element));
  return {
    title: "R(q, t)",
    controls: [html("span", "ir-hint", "drag the crosshair"), playButton],
    body: html(
      "div",
      "ir-stack",
      pictures,
      html("div", "ir-key ir-map-key", levels.element, residuals.element, missing),
    ),
    draw(parts) {
      part = parts.maps;
      if (!part) return;
      levels.show(powerOfTen(part.limits[0] ?? 0), powerOfTen(part.limits[1] ?? 0));
      residuals.show(`−${part.residual_limit}`, `+${part.residual_limit}`);
      for (const each of maps) each.redraw();
    },
  };
}
