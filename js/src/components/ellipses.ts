import type { Domain } from "../lib/axis";
import { elide, figures, withUnit } from "../lib/format";
import { ellipseTransform } from "../lib/paths";
import type { Estimate, UncertaintyPart } from "../lib/protocol";
import { clamp } from "../lib/stepping";
import type { Context, Panel } from "./context";
import { cornerPanel } from "./corner";
import { button, html, Keyed, onResize, set, setText, svg, toggle } from "./dom";
import { Plot } from "./plot";

type Pair = [column: number, row: number];
const REACH = 3.5; // σ from the centre of a cell to its edge
const MOST_PARAMETERS = 30;

const rings = () => svg("g", {}, ...[3, 2, 1].map((r) => svg("circle", { r })));

function shade(correlation: number): string {
  const strength = Math.round(Math.abs(correlation) * 10) * 10;
  const hue = correlation > 0 ? "--ir-positive" : "--ir-negative";
  return `color:color-mix(in oklab,var(${hue}) ${strength}%,var(--ir-neutral))`;
}

export function ellipsesPanel(context: Context): Panel {
  let part: UncertaintyPart | undefined;
  let conditional = false;
  /** A posterior takes the place of the plain ellipses. */
  let sampled = false;
  const corner = cornerPanel();
  let size: Domain = [0, 0];
  let enlarged: [string, string] | null = null;
  /** The σ that each pair's axes go by. They stay through a drag, so that ellipses change size. */
  const held = new Map<string, Domain>();
  const layout = { cell: 0, left: 0 };

  const estimate = (index: number) => part?.parameters[index] as Estimate;
  function shape([i, j]: Pair) {
    const { sigma, correlation, pair_sigma, pair_correlation, parameters } =
      part as UncertaintyPart;
    const n = parameters.length;
    const sigmas = (
      conditional ? [pair_sigma[i * n + j], pair_sigma[j * n + i]] : [sigma[i], sigma[j]]
    ) as Domain;
    const key = `${estimate(i).id} ${estimate(j).id}`;
    const known = Number.isFinite(sigmas[0] + sigmas[1]);
    if (known && !held.has(key)) held.set(key, sigmas);
    const r = (conditional ? pair_correlation : correlation)[i * n + j] as number;
    return { sigmas, r, known, axes: held.get(key) ?? ([1, 1] as Domain) };
  }

  const [cells, labels] = [svg("g"), svg("g", { class: "ir-axes" })];
  const picture = svg(
    "svg",
    { role: "group", "aria-label": "Ellipses of all pairs" },
    cells,
    labels,
  );
  const key = html(
    "div",
    "ir-ellipse-key",
    html("div", "", "1, 2 and 3 σ"),
    html("div", "ir-ramp"),
    html("div", "", "−1 correlation +1"),
  );
  const empty = html("div", "ir-empty", "Free two parameters to see how they are entangled.");
  const note = html("div", "ir-hint");
  key.append(note);
  const matrix = html("div", "ir-plot ir-matrix", picture, key, empty);

  const cellList = new Keyed<Pair>(
    cells,
    (pair) => pair.join(),
    (pair) => {
      const [frame, ellipse, hint] = [
        svg("rect", { x: "-50%", y: "-50%", width: "100%", height: "100%" }),
        rings(),
        svg("title"),
      ];
      const unknown = svg("text", { "text-anchor": "middle", y: 3.5 }, "∞");
      const element = svg("svg", { class: "ir-cell" }, frame, ellipse, unknown, hint);
      const open = () => enlarge([estimate(pair[0]).id, estimate(pair[1]).id]);
      element.addEventListener("click", open);
      element.addEventListener("keydown", (event) => event.key === "Enter" && open());
      element.addEventListener("pointerenter", () =>
        setText(
          hint,
          `${element.getAttribute("aria-label")}: correlation ${shape(pair).r.toFixed(2)}`,
        ),
      );
      const update = () => {
        const [x, y] = pair.map(estimate) as [Estimate, Estimate];
        const { sigmas, r, known, axes } = shape(pair);
        const side = layout.cell - (layout.cell > 24 ? 2 : 1);
        const selected = x.id === context.selected || y.id === context.selected;
        set(element, {
          x: layout.left + pair[0] * layout.cell,
          y: (pair[1] - 1) * layout.cell + 1,
          width: side,
          height: side,
          viewBox: `${-side / 2} ${-side / 2} ${side} ${side}`,
          style: shade(r),
          role: "button",
          tabindex: selected ? 0 : -1,
          "aria-label": `${x.name} and ${y.name}`,
          "data-selected": selected,
          "data-small": side < 30,
          "data-vague": !conditional && !(x.determined && y.determined),
        });
        const [across, up] = [0, 1].map(
          (k) => (Math.min(1e3, (sigmas[k] as number) / (axes[k] as number)) * side) / (2 * REACH),
        ) as Domain;
        set(ellipse, {
          display: !known && "none",
          transform: known && ellipseTransform(across, up, r),
        });
        set(unknown, { display: known && "none" });
      };
      return { element, update };
    },
  );

  let drawnLabels = "";
  function drawMatrix(parameters: Estimate[]): void {
    const n = parameters.length;
    const longest = Math.max(0, ...parameters.map((each) => each.name.length));
    const letters = Math.min(longest, Math.floor((0.28 * size[0]) / 6.2));
    layout.left = Math.round(letters * 6.2) + 26;
    layout.cell = Math.floor(
      clamp(Math.min(size[0] - layout.left - 4, size[1] - 18) / (n - 1), 4, 170),
    );
    const state = JSON.stringify([layout, parameters.map((each) => each.name)]);
    if (state !== drawnLabels) {
      drawnLabels = state;
      const { cell, left } = layout;
      const style = `font-size:${clamp(cell * 0.62, 7, 10.5)}px`;
      // Columns go by number, and rows by number and name. The first row is the diagonal's top.
      const marks = parameters.flatMap(({ name }, i) => {
        const number = svg("tspan", { class: "ir-index" }, ` ${i + 1}`);
        const column = svg(
          "text",
          {
            x: left + (i + 0.5) * cell,
            y: (n - 1) * cell + 13,
            "text-anchor": "middle",
            class: "ir-index",
            style,
          },
          `${i + 1}`,
        );
        if (i === 0)
          return [
            column,
            svg(
              "text",
              { x: left - 5, y: (n - 1) * cell + 13, "text-anchor": "end", style },
              `${elide(name, letters)} →`,
            ),
          ];
        const row = svg(
          "text",
          { x: left - 5, y: (i - 0.5) * cell + 4, "text-anchor": "end", style },
          elide(name, letters),
          number,
        );
        return i < n - 1 ? [row, column] : [row];
      });
      labels.replaceChildren(...(n > 1 ? marks : []));
    }
    cellList.update(
      parameters.flatMap((_, row) =>
        parameters.slice(0, row).map((_, column): Pair => [column, row]),
      ),
    );
  }

  const plot = new Plot({ name: "Confidence ellipse", redraw, left: 58 });
  const [large, place] = [rings(), svg("g", { class: "ir-cell" })];
  const caption = html("div", "ir-strip-title");
  place.append(large);
  plot.content.append(place);
  plot.element.append(caption);

  function drawEnlarged(pair: Pair): void {
    const { sigmas, r, known, axes } = shape(pair);
    const [x, y] = pair.map((index, k) => {
      const { name, unit, value } = estimate(index);
      const reach = REACH * (axes[k] as number);
      return {
        value,
        log: false,
        label: withUnit(name, unit),
        domain: [value - reach, value + reach] as Domain,
      };
    });
    // The axes follow the centre but keep their length, or a dragged value would leave the plot.
    if (!x || !y || !plot.frame(x, y)) return;
    const across = ((sigmas[0] / axes[0]) * plot.width) / (2 * REACH);
    const up = ((sigmas[1] / axes[1]) * plot.height) / (2 * REACH);
    set(place, { transform: `translate(${plot.width / 2} ${plot.height / 2})`, style: shade(r) });
    set(large, { display: !known && "none", transform: known && ellipseTransform(across, up, r) });
    setText(
      caption,
      known ? `correlation ${figures(r)}; the rings hold 39, 86 and 99 %` : "not determined",
    );
  }

  function enlarge(ids: [string, string] | null): void {
    enlarged = ids;
    redraw();
    if (ids) back.focus({ preventScroll: true });
  }

  function redraw(): void {
    if (!part) return;
    if (!context.holding) held.clear();
    const { parameters } = part;
    const indices = enlarged?.map((id) => parameters.findIndex((each) => each.id === id));
    const pair = indices && !indices.includes(-1) ? (indices as Pair) : null;
    set(matrix, { hidden: sampled || pair !== null });
    set(plot.element, { hidden: sampled || pair === null });
    set(back, { hidden: sampled || pair === null });
    set(empty, { hidden: parameters.length > 1 });
    set(key, { hidden: parameters.length < 2 });
    setText(
      note,
      parameters.length > MOST_PARAMETERS
        ? `first ${MOST_PARAMETERS} parameters`
        : "click to enlarge",
    );
    if (pair) drawEnlarged(pair);
    else if (size[0]) drawMatrix(parameters.slice(0, MOST_PARAMETERS));
  }

  onResize(matrix, (width, height) => {
    size = [width, height];
    redraw();
  });
  const back = set(
    button("all pairs", "", () => enlarge(null)),
    { hidden: true },
  );
  const mode = toggle(
    [
      ["marginal", "marginal", "All other parameters are fitted too"],
      ["conditional", "others known", "All other parameters are known exactly"],
    ],
    (choice) => {
      conditional = choice === "conditional";
      redraw();
    },
  );
  return {
    title: "Ellipses",
    controls: [back, mode.element],
    body: html("div", "ir-stack", matrix, plot.element, corner.body),
    draw(parts) {
      part = parts.uncertainty ?? undefined;
      sampled = !!parts.corner;
      set(corner.body, { hidden: !sampled });
      set(mode.element, { hidden: sampled });
      corner.draw(parts);
      redraw();
    },
  };
}
