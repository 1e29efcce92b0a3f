import { contours } from "d3-contour";
import { type Domain, ticksOf } from "../lib/axis";
import { elide, figures, withUnit } from "../lib/format";
import { ellipseTransform, linePath } from "../lib/paths";
import type { CornerPart } from "../lib/protocol";
import { clamp } from "../lib/stepping";
import type { Panel } from "./context";
import { html, onResize, set, svg } from "./dom";

const GAP = 3;
const NEEDED_FOR_TICKS = 62; // pixels across a cell

/** One parameter's values across a cell of `length` pixels. */
function along(part: CornerPart, index: number, length: number) {
  const [low, high] = [part.low[index] as number, part.high[index] as number];
  const perUnit = length / (high - low);
  const at = (value: number) => (value - low) * perUnit;
  const sigma = (part.sigma[index] as number) * perUnit;
  const ticks = ticksOf({ domain: [low, high], log: false, label: "" }, 3);
  return {
    at,
    sigma,
    centre: at(part.centre[index] as number),
    ticks: ticks.filter(({ value }) => Math.abs(at(value) / length - 0.5) < 0.42),
  };
}

function histogram(part: CornerPart, index: number, [width, height]: Domain): SVGElement[] {
  const shares = part.histograms.subarray(index * part.bins, (index + 1) * part.bins);
  const { centre, sigma } = along(part, index, width);
  const step = width / part.bins;
  const peak = step / (sigma * Math.sqrt(2 * Math.PI));
  const y = (share: number) =>
    height * (1 - (0.92 * share) / Math.max(...shares, Math.min(peak, 2 * Math.max(...shares))));
  const outline = [...shares].map((share) => `V${y(share).toFixed(1)}h${step}`).join("");
  const xs = Array.from({ length: 61 }, (_, i) => (width * i) / 60);
  const gaussian = xs.map((x) => peak * Math.exp(-(((x - centre) / sigma) ** 2) / 2));
  return [
    svg("path", { class: "ir-sampled", d: `M0 ${height}${outline}V${height}z` }),
    svg("path", { class: "ir-fisher", d: linePath(xs, gaussian, (x) => x, y) }),
  ];
}

function pairMap(
  part: CornerPart,
  column: number,
  row: number,
  [width, height]: Domain,
): SVGElement[] {
  const { bins, names } = part;
  const pair = (row * (row - 1)) / 2 + column;
  const map = [...part.maps.subarray(pair * bins ** 2, (pair + 1) * bins ** 2)];
  const regions = [...part.levels.subarray(3 * pair, 3 * pair + 3)].map((level) => {
    const rings = contours().size([bins, bins]).contour(map, level).coordinates.flat();
    const point = ([x = 0, y = 0]: number[]) =>
      `${((x * width) / bins).toFixed(1)} ${(height - (y * height) / bins).toFixed(1)}`;
    return svg("path", {
      class: "ir-sampled",
      d: rings.map((ring) => `M${ring.map(point).join("L")}z`).join(""),
    });
  });
  const [x, y] = [along(part, column, width), along(part, row, height)];
  if (!Number.isFinite(x.sigma + y.sigma)) return regions;
  const shape = ellipseTransform(
    x.sigma,
    y.sigma,
    part.correlation[row * names.length + column] as number,
  );
  const transform = `translate(${x.centre} ${height - y.centre}) ${shape}`;
  return [
    ...regions,
    svg("g", { transform }, ...[1, 2, 3].map((r) => svg("circle", { class: "ir-fisher", r }))),
  ];
}

function corner(part: CornerPart, size: Domain): SVGElement[] {
  const count = part.names.length;
  const ticked = Math.min(size[0] - 110, size[1] - 40) / count >= NEEDED_FOR_TICKS;
  const [left, bottom] = ticked ? [170, 38] : [Math.min(135, 0.33 * size[0]), 16];
  const tall = (size[1] - bottom) / count;
  const wide = Math.min((size[0] - left - 8) / count, 1.7 * tall);
  const cell: Domain = [wide - GAP, tall - GAP];
  const style = `font-size:${clamp(tall * 0.6, 7, 10.5)}px`;
  const text = (x: number, y: number, anchor: string, content: string) =>
    svg("text", { x, y, "text-anchor": anchor, style }, content);
  const marks: SVGElement[] = [];
  let labelledTo = 0;
  for (const [row, name] of part.names.entries()) {
    const unit = part.units[row] ?? "";
    const sigmas = `σ ${figures(part.sampled_sigma[row] as number)} sampled, ${figures(part.sigma[row] as number)} by Fisher`;
    for (let column = 0; column <= row; column++) {
      const inside = column === row ? histogram(part, row, cell) : pairMap(part, column, row, cell);
      const title = column === row ? `${name}: ${sigmas}` : `${part.names[column]} and ${name}`;
      const place = { x: left + column * wide, y: row * tall, width: cell[0], height: cell[1] };
      marks.push(
        svg(
          "svg",
          place,
          svg("rect", { width: "100%", height: "100%" }),
          ...inside,
          svg("title", {}, title),
        ),
      );
    }
    const [middle, x, base] = [(row + 0.5) * tall + 2, left + row * wide, count * tall];
    if (!ticked) {
      marks.push(
        text(left - 5, middle, "end", `${elide(name, Math.floor(left / 6) - 4)} ${row + 1}`),
      );
      marks.push(text(x + cell[0] / 2, base + 9, "middle", `${row + 1}`));
      continue;
    }
    marks.push(
      text(left - 52, middle, "end", elide(name, 19)),
      text(left - 52, middle + 13, "end", unit),
    );
    marks.push(
      text(
        x + cell[0] / 2,
        base + 26,
        "middle",
        elide(withUnit(name, unit.length > 3 ? "" : unit), Math.floor(wide / 5.6)),
      ),
    );
    const [across, up] = [along(part, row, cell[0]), along(part, row, cell[1])];
    for (const tick of across.ticks) {
      const [centre, half] = [x + across.at(tick.value), 3 * tick.text.length];
      if (centre - half < labelledTo + 3) continue;
      labelledTo = centre + half;
      marks.push(text(centre, base + 10, "middle", tick.text));
    }
    for (const tick of row ? up.ticks : [])
      marks.push(text(left - 4, row * tall + cell[1] - up.at(tick.value) + 3, "end", tick.text));
  }
  return marks;
}

export function cornerPanel(): Panel {
  let part: CornerPart | null = null;
  let size: Domain = [0, 0];
  const picture = svg("svg", {
    class: "ir-corner ir-axes",
    role: "img",
    "aria-label": "Corner plot",
  });
  const key = html(
    "div",
    "ir-legend",
    html("span", "ir-series-0", "samples"),
    html("span", "ir-series-1", "Fisher"),
    html("div", "ir-hint", "39, 86 and 99 %"),
  );
  const empty = html("div", "ir-empty", "Samples will appear here.");
  const body = html("div", "ir-plot", picture, key, empty);
  const redraw = () => {
    set(empty, { hidden: !!part });
    picture.replaceChildren(...(part && size[0] ? corner(part, size) : []));
  };
  onResize(body, (width, height) => {
    size = [width, height];
    redraw();
  });
  return {
    title: "Posterior",
    controls: [],
    body,
    draw(parts) {
      if (part === (parts.corner ?? null)) return;
      part = parts.corner ?? null;
      redraw();
    },
  };
}
