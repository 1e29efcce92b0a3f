import { type Domain, extent, halfDecades, scaleOf, ticksOf } from "../lib/axis";
import { elide, figures } from "../lib/format";
import { pixel } from "../lib/paths";
import type { Estimate, UncertaintyPart } from "../lib/protocol";
import { clamp } from "../lib/stepping";
import type { Context, Panel } from "./context";
import { html, Keyed, onResize, set, setText, svg, toggle } from "./dom";

const LETTER = 6; // pixels
const NOTHING_FREE = "Free a parameter to see how well it will be known.";
const AXIS_HEIGHT = 32;

/** How a value compares with the pinned plan's, as text, and whether that is a gain. */
function comparison(now: number, pinned: number, moreIsBetter: boolean): [string, string] {
  const ratio = now / pinned;
  if (Number.isNaN(ratio)) return ["", ""];
  if (Math.abs(ratio - 1) < 0.005) return ["same", ""];
  const percent = Math.round(100 * (ratio - 1));
  const text =
    ratio >= 2
      ? `×${figures(ratio, 2)}`
      : ratio <= 0.1
        ? `÷${figures(1 / ratio, 2)}`
        : `${percent > 0 ? "+" : "−"}${Math.abs(percent)} %`;
  return [text, ratio > 1 === moreIsBetter ? "ir-gain" : "ir-loss"];
}

export function barsPanel(context: Context): Panel {
  let part: UncertaintyPart | undefined;
  let showsSigma = true;
  let size: Domain = [0, 0];
  let held: Domain | null = null;
  let drawnAxis = "";
  const [grid, rows] = [svg("path", { class: "ir-grid" }), svg("g")];
  const picture = svg(
    "svg",
    { class: "ir-bars", role: "group", "aria-label": "Uncertainties" },
    grid,
    rows,
  );
  const axis = svg("svg", { class: "ir-axes ir-bars-axis", height: AXIS_HEIGHT });
  const empty = html("div", "ir-empty");
  const scroll = html("div", "ir-scroll", picture, empty);
  const keys = ["│ others known", "◆ other plan", "⚠ σ may mislead"].map((text) =>
    html("span", "", text),
  );
  const layout = { row: 0, left: 0, right: 0, valueX: 0, letters: 0, x: (value: number) => value };
  const information = (sigma: Float64Array) => sigma.map((each) => each ** -2);
  let [lengths, pinned]: [Float64Array, Float64Array] = [new Float64Array(), new Float64Array()];

  const list = new Keyed<Estimate>(
    rows,
    (estimate) => estimate.id,
    ({ id }) => {
      const back = svg("rect", { class: "ir-bar-back", width: "100%" });
      const bar = svg("rect", { class: "ir-bar", rx: 2 });
      const [tick, diamond] = [
        svg("path", { class: "ir-tick" }),
        svg("path", { class: "ir-pinned" }),
      ];
      const [name, value] = [svg("text", { "text-anchor": "end" }), svg("text")];
      const [change, hint] = [svg("text", { "text-anchor": "end" }), svg("title")];
      const element = svg(
        "g",
        { class: "ir-bar-row" },
        back,
        bar,
        tick,
        diamond,
        name,
        value,
        change,
        hint,
      );
      element.addEventListener("click", () =>
        context.send({ kind: "select", id: id === context.selected ? null : id }),
      );
      const update = (estimate: Estimate, i: number) => {
        const { row, left, x } = layout;
        const [length, conditional] = [lengths[i] as number, part?.conditional_sigma[i] as number];
        const [middle, half] = [row / 2, Math.min(7, row * 0.32)];
        const y = middle + 3.5;
        const lost = showsSigma && !estimate.determined;
        set(element, {
          transform: `translate(0 ${i * row})`,
          "data-name": estimate.name,
          "data-selected": id === context.selected,
          "data-lost": lost,
          "data-doubted": showsSigma && !!estimate.doubt,
        });
        set(back, { height: row });
        set(bar, { x: left, y: middle - half, height: 2 * half, width: x(length) - left });
        const marked = showsSigma && Number.isFinite(conditional);
        set(tick, { d: marked ? `M${x(conditional)} ${middle - half - 1.5}v${2 * half + 3}` : "" });
        const before = pinned[i] ?? Number.NaN;
        set(diamond, {
          d: Number.isNaN(before) ? "" : `M${x(before)} ${middle - 4.5}l4.5 4.5-4.5 4.5-4.5-4.5z`,
        });
        setText(set(name, { x: left - 6, y }), elide(estimate.name, layout.letters));
        const unit = estimate.unit.length > 5 || !showsSigma ? "" : estimate.unit;
        const number =
          (showsSigma && part?.readings[i]) || `${showsSigma ? "±" : ""}${figures(length, 2)}`;
        const amount = `${number} ${unit}${showsSigma && estimate.doubt ? " ⚠" : ""}`;
        setText(set(value, { x: layout.valueX, y }), lost ? "not determined" : amount);
        const [text, tone] = comparison(length, before, !showsSigma);
        setText(set(change, { x: size[0] - 4, y, class: tone }), text);
        const sigmas = `σ = ${figures(part?.sigma[i] as number)} ${estimate.unit}; if all others were known, ${figures(conditional)}.`;
        setText(hint, `${estimate.name}: ${sigmas} ${estimate.doubt}`);
      };
      return { element, update };
    },
  );

  function redraw(): void {
    if (!part || !size[0]) return;
    const { parameters } = part;
    const [width, height] = size;
    lengths = showsSigma ? part.sigma : information(part.conditional_sigma);
    pinned = showsSigma ? part.pinned_sigma : information(part.pinned_conditional_sigma);
    const shown = (all: Float64Array) =>
      all.filter((_, i) => !showsSigma || parameters[i]?.determined);
    const span = extent(
      [shown(lengths), shown(pinned), showsSigma ? part.conditional_sigma : []],
      true,
    );
    if (!held || !context.holding) held = halfDecades(span ? [span[0] / 1.5, span[1]] : [0.01, 1]);

    const longest = Math.max(6, ...parameters.map((estimate) => estimate.name.length));
    layout.letters = Math.min(longest, Math.floor((0.32 * width) / LETTER));
    layout.left = Math.round(layout.letters * LETTER) + 18;
    layout.right = width - 99 - (pinned.length || part.readings.length ? 42 : 0);
    layout.valueX = layout.right + 8;
    layout.row = clamp(Math.floor(height / parameters.length), 14, 34);
    const label = showsSigma ? "σ, in each parameter's unit" : "Fisher information (1/unit²)";
    const across = { domain: held, log: true, label };
    const scale = scaleOf(across, [layout.left, layout.right]).clamp(true);
    layout.x = (value) => pixel(scale(clamp(value, 1e-300, 1e300)));

    const tall = Math.max(height, layout.row * parameters.length);
    const state = JSON.stringify([across, layout, tall]);
    if (state !== drawnAxis) {
      drawnAxis = state;
      const ticks = ticksOf(across, (layout.right - layout.left) / 50);
      set(grid, {
        d: ticks.map(({ value }) => `M${Math.round(scale(value)) + 0.5} 0V${tall}`).join(""),
      });
      const centred = { "text-anchor": "middle" };
      axis.replaceChildren(
        ...ticks.map(({ value, text }) =>
          svg("text", { ...centred, x: scale(value), y: 12 }, text),
        ),
        svg(
          "text",
          { ...centred, class: "ir-axis-label", x: (layout.left + layout.right) / 2, y: 27 },
          label,
        ),
      );
    }
    set(picture, { height: tall, visibility: parameters.length ? null : "hidden" });
    set(empty, { hidden: parameters.length > 0 });
    const inUse = [
      showsSigma,
      pinned.length > 0,
      showsSigma && parameters.some((each) => each.doubt && each.determined),
    ];
    for (const [i, key] of keys.entries()) set(key, { hidden: !inUse[i] });
    list.update(parameters);
  }

  onResize(scroll, (width, height) => {
    size = [width, height];
    redraw();
  });
  const measure = toggle(
    [
      ["sigma", "σ", "The uncertainty to expect of a fit"],
      ["information", "information", "The diagonal of the Fisher matrix"],
    ],
    (choice) => {
      showsSigma = choice === "sigma";
      redraw();
    },
  );
  return {
    title: "Uncertainty",
    controls: [measure.element],
    body: html("div", "ir-stack", scroll, axis, html("div", "ir-key", ...keys)),
    draw(parts) {
      part = parts.uncertainty ?? undefined;
      set(picture, { display: !part && "none" });
      setText(empty, part ? NOTHING_FREE : "Nothing has been fitted yet.");
      for (const each of part ? [] : [empty, ...keys]) set(each, { hidden: each !== empty });
      redraw();
    },
  };
}
