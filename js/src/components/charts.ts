import { extent, halfDecades, padded } from "../lib/axis";
import { linePath, pixel } from "../lib/paths";
import type { Chart, Mark } from "../lib/protocol";
import type { Context, Panel } from "./context";
import { byIndex, html, type Item, Keyed, seriesClass, set, setText, svg } from "./dom";
import { legend } from "./legend";
import { Plot } from "./plot";

const CLASSES = {
  line: "ir-line",
  faint: "ir-line ir-faint-line",
  points: "ir-points",
  bars: "ir-columns",
};

const shifted = (mark: Mark, sign: number) =>
  mark.spread.map((spread, i) => (mark.y[i] as number) + sign * spread);

function markPath(plot: Plot, mark: Mark): string {
  if (mark.kind === "line" || mark.kind === "faint")
    return linePath(mark.x, mark.y, plot.x, plot.y);
  const width = 0.84 * (plot.x(1) - plot.x(0));
  let path = "";
  for (const [i, value] of mark.y.entries()) {
    const [x, y] = [plot.x(mark.x[i] as number), plot.y(value)];
    if (!Number.isFinite(x + y)) continue;
    path +=
      mark.kind === "points"
        ? `M${pixel(x)} ${pixel(y)}h0`
        : `M${pixel(x - width / 2)} ${pixel(y)}h${width}V${plot.y(0)}h${-width}z`;
  }
  return path;
}

export function chartItem(context: Context, showsX: (index: number) => boolean): Item<Chart> {
  let shown: [Chart, number] | null = null;
  const plot = new Plot({ name: "Chart", redraw, zoomable: true });
  const [title, cursor, marks] = [
    html("div", "ir-chart-title"),
    svg("path", { class: "ir-cursor" }),
    svg("g"),
  ];
  plot.content.append(marks, cursor);
  plot.element.append(title);
  const list = new Keyed<Mark>(marks, byIndex, () => {
    const [band, shape] = [svg("path", { class: "ir-band-of-line" }), svg("path")];
    const element = svg("g", {}, band, shape);
    const update = (mark: Mark) => {
      set(element, { class: seriesClass(mark.colour) });
      set(shape, { class: CLASSES[mark.kind], d: markPath(plot, mark) });
      const outline = [...shifted(mark, 1), ...shifted(mark, -1).reverse()];
      set(band, {
        d: mark.spread.length
          ? linePath([...mark.x, ...mark.x.toReversed()], outline, plot.x, plot.y)
          : "",
      });
    };
    return { element, update };
  });

  function redraw(): void {
    if (!shown) return;
    const [chart, index] = shown;
    const bars = chart.marks.some((mark) => mark.kind === "bars");
    const [first, last] = extent(
      chart.marks.map((mark) => mark.x),
      false,
    ) ?? [0, 1];
    // Stray points must not flatten the line, so on a linear axis only the lines set the height.
    const sizing = chart.marks.filter((mark) => chart.log || mark.kind !== "points");
    const heights = extent([chart.span, ...sizing.map((mark) => mark.y)], chart.log) ?? [0.1, 1];
    const flat = heights[1] - heights[0] < 0.05 * Math.abs(heights[1]);
    const linear = flat
      ? padded([0.75 * heights[0], 1.25 * heights[1]], false, 0)
      : padded(heights, false, bars ? 0.04 : 0.15);
    const framed = plot.frame(
      {
        domain: bars ? [first - 0.6, last + 0.6] : padded([first, last], false, 0.01),
        log: false,
        label: chart.x_label,
      },
      { domain: chart.log ? halfDecades(heights) : linear, log: chart.log, label: chart.y_label },
      { hold: context.holding, showX: showsX(index) },
    );
    set(plot.element, { style: `flex-basis:${showsX(index) ? 32 : 0}px` });
    if (!framed) return;
    setText(set(title, { "data-right": chart.log }), chart.title);
    set(cursor, {
      d: chart.cursor === null ? "" : `M${pixel(plot.x(chart.cursor))} 0V${plot.height}`,
    });
    list.update(chart.marks);
  }

  const update = (chart: Chart, index: number) => {
    shown = [chart, index];
    redraw();
  };
  return { element: plot.element, update };
}

/** Line charts, one above the other. */
export function chartsPanel(
  context: Context,
  name: "cuts" | "film" | "trajectory",
  title: string,
): Panel {
  let lastOnly = -1;
  const showsX = (index: number) => lastOnly < 0 || index === lastOnly;
  const charts = new Keyed<Chart>(html("div", "ir-stack"), byIndex, () =>
    chartItem(context, showsX),
  );
  const empty = html("div", "ir-empty", "This will be drawn once five frames are there.");
  const key = legend();
  key.parent.classList.add("ir-legend-inline");
  return {
    title,
    controls: [],
    body: html("div", "ir-stack", charts.parent, key.parent, empty),
    draw(parts) {
      const part = parts[name];
      lastOnly = part?.shared_x ? part.charts.length - 1 : -1;
      set(empty, { hidden: part !== null });
      charts.update(part?.charts ?? []);
      key.update(
        part?.charts[0]?.marks.filter((mark) => mark.label && mark.kind !== "faint") ?? [],
      );
    },
  };
}
