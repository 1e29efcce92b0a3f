import { type Axis, extent, halfDecades, padded } from "../lib/axis";
import { linePath, pixel } from "../lib/paths";
import type { ReflectivityPart, Trace } from "../lib/protocol";
import { chartItem } from "./charts";
import type { Context, Panel } from "./context";
import { button, byIndex, html, Keyed, seriesClass, set, setText, svg, toggle } from "./dom";
import { legend } from "./legend";
import { Plot } from "./plot";

type Paths = Record<string, string>;

/** One group for each trace, with one path for each class name. */
function traceLayers(plot: Plot, classes: string[], paths: (trace: Trace) => Paths): Keyed<Trace> {
  return new Keyed<Trace>(plot.content, byIndex, () => {
    const shapes = classes.map((name) => [name, svg("path", { class: name })] as const);
    const element = svg("g", {}, ...shapes.map(([, shape]) => shape));
    const update = (trace: Trace) => {
      set(element, { class: seriesClass(trace.colour), "data-measured": trace.measured });
      const drawn = paths(trace);
      for (const [name, shape] of shapes) set(shape, { d: drawn[name] ?? "" });
    };
    return { element, update };
  });
}

/** A stroke from zero to each value. */
function stems(plot: Plot, q: Float64Array, values: Float64Array): string {
  let path = "";
  for (const [i, value] of values.entries()) {
    const [x, y] = [plot.x(q[i] as number), plot.y(value)];
    if (Number.isFinite(x + y)) path += `M${pixel(x)} ${pixel(plot.y(0))}V${pixel(y)}`;
  }
  return path;
}

export function reflectivityPanel(context: Context): Panel {
  let part: ReflectivityPart | undefined;
  let power = 0;
  let logQ = true;
  let wantsAsymmetry = false;
  const asymmetry = chartItem(context, () => true);
  const asymmetryButton = button("asymmetry", "(up − down) / (up + down)", () => {
    wantsAsymmetry = !wantsAsymmetry;
    redraw();
  });
  const weighted = (q: Float64Array, r: Float64Array) =>
    power ? r.map((value, i) => value * (q[i] as number) ** power) : r;

  const main = new Plot({ name: "Reflectivity", redraw, zoomable: true });
  const residuals = new Plot({ name: "Residuals", redraw });
  const shares = new Plot({ name: "Information along q", redraw });
  const key = legend();
  const sharesTitle = html("div", "ir-strip-title");
  main.element.append(key.parent);
  shares.element.append(sharesTitle);

  const curves = traceLayers(main, ["ir-errors", "ir-points", "ir-below", "ir-line"], (trace) => {
    const [r, dr] = [weighted(trace.q, trace.r), weighted(trace.q, trace.dr)];
    const floor = Math.round(main.height);
    let [errors, points, below] = ["", "", ""];
    for (const [i, value] of r.entries()) {
      const [x, error] = [pixel(main.x(trace.q[i] as number)), dr[i] as number];
      if (Number.isNaN(x + value)) continue;
      if (error > 0 && value + error > 0) {
        errors += `M${x} ${pixel(main.y(value + error))}V${value > error ? pixel(main.y(value - error)) : floor}`;
      }
      // Empty bins and negative points stay in sight, as arrows on the floor.
      if (value > 0) points += `M${x} ${pixel(main.y(value))}h0`;
      else below += `M${x} ${floor - 1}l-2.5-5h5z`;
    }
    const line = linePath(trace.line_q, weighted(trace.line_q, trace.line_r), main.x, main.y);
    return { "ir-errors": errors, "ir-points": points, "ir-below": below, "ir-line": line };
  });
  const residualStems = traceLayers(residuals, ["ir-stems"], (trace) => ({
    "ir-stems": stems(residuals, trace.q, trace.residuals),
  }));
  const shareStems = traceLayers(shares, ["ir-stems"], (trace) => ({
    "ir-stems": stems(
      shares,
      trace.q,
      trace.shares.map((share) => 100 * share),
    ),
  }));

  function redraw(): void {
    if (!part) return;
    const { traces } = part;
    const asymmetric = wantsAsymmetry && part.asymmetry !== null;
    set(asymmetryButton, { hidden: !part.asymmetry, "aria-pressed": `${asymmetric}` });
    set(main.element, { hidden: asymmetric });
    set(asymmetry.element, { hidden: !asymmetric });
    set(spacing.element, { hidden: part.asymmetry !== null });
    if (asymmetric && part.asymmetry) {
      for (const strip of [shares, residuals]) set(strip.element, { hidden: true });
      asymmetry.update(part.asymmetry, 0);
      return;
    }
    const hold = context.holding;
    const hasShares = part.shares_of !== null;
    const hasResiduals = traces.some((trace) => trace.residuals.length);
    set(shares.element, { hidden: !hasShares, "data-strip": "last" });
    set(residuals.element, { hidden: !hasResiduals, "data-strip": hasShares ? "inner" : "last" });
    key.update(traces.length > 1 ? traces : []);

    const qs = extent(
      traces.map((trace) => trace.q),
      logQ,
    ) ?? [0.005, 0.3];
    const across: Axis = { domain: padded(qs, logQ, 0.02), log: logQ, label: "q (Å⁻¹)" };
    const heights = traces.flatMap((t) => [
      weighted(t.line_q, t.line_r),
      t.measured ? weighted(t.q, t.r) : [],
    ]);
    const [low, high] = extent(heights, true) ?? [1e-7, 1];
    const domain = halfDecades([Math.max(low, high * 1e-12), high]);
    const up = { domain, log: true, label: power ? "R·q⁴ (Å⁻⁴)" : "reflectivity R" };
    if (!main.frame(across, up, { hold, showX: !hasShares && !hasResiduals })) return;
    curves.update(traces);

    const follow = (
      plot: Plot,
      values: Float64Array[],
      label: string,
      signed: boolean,
      factor: number,
    ) => {
      const [least, most] = extent(values, false) ?? [0, 0];
      const reach = (signed ? 1.1 : 1.5) * Math.max(signed ? 3 : 1, factor * most, -factor * least);
      const zoomed = { ...across, domain: main.x.domain() as Axis["domain"] };
      const showX = plot === shares || !hasShares;
      return plot.frame(
        zoomed,
        { domain: [signed ? -reach : 0, reach], log: false, label },
        { hold, showX },
      );
    };
    if (
      hasResiduals &&
      follow(
        residuals,
        traces.map((t) => t.residuals),
        "misfit (σ)",
        true,
        1,
      )
    ) {
      residualStems.update(traces);
    }
    if (
      hasShares &&
      follow(
        shares,
        traces.map((t) => t.shares),
        "share (%)",
        false,
        100,
      )
    ) {
      setText(sharesTitle, `information on ${part.shares_of}`);
      shareStems.update(traces);
    }
  }

  const weighting = toggle(
    [
      ["r", "R", "Reflectivity"],
      ["rq4", "R·q⁴", "Reflectivity times q⁴"],
    ],
    (choice) => {
      power = choice === "r" ? 0 : 4;
      redraw();
    },
  );
  const spacing = toggle(
    [
      ["log", "log q", "Logarithmic q axis"],
      ["linear", "q", "Linear q axis"],
    ],
    (choice) => {
      logQ = choice === "log";
      redraw();
    },
  );
  return {
    title: "Reflectivity",
    controls: [
      weighting.element,
      spacing.element,
      set(asymmetryButton, { hidden: true, "data-option": "asymmetry" }),
    ],
    body: html(
      "div",
      "ir-stack",
      asymmetry.element,
      main.element,
      residuals.element,
      shares.element,
    ),
    draw(parts) {
      part =
        parts.reflectivity === null
          ? { traces: [], shares_of: null, asymmetry: null }
          : parts.reflectivity;
      redraw();
    },
  };
}
