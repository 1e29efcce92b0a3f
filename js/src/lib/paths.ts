type Scale = (value: number) => number;

/** A pixel coordinate, kept within what a browser can draw. */
export const pixel = (value: number) => Math.round(Math.min(Math.max(value, -9e3), 9e3) * 10) / 10;

/** A line through the points, broken where one cannot be shown. */
export function linePath(xs: ArrayLike<number>, ys: ArrayLike<number>, x: Scale, y: Scale): string {
  let path = "";
  let command = "M";
  for (let i = 0; i < xs.length; i++) {
    const [px, py] = [x(xs[i] as number), y(ys[i] as number)];
    const visible = Number.isFinite(px + py);
    if (visible) path += `${command}${pixel(px)} ${pixel(py)}`;
    command = visible ? "L" : "M";
  }
  return path;
}

/** The SVG transform that takes the unit circle to a 1σ ellipse with these half-widths. */
export function ellipseTransform(sigmaX: number, sigmaY: number, correlation: number): string {
  const across = Math.max(sigmaY * Math.sqrt(1 - correlation ** 2), 0.25); // never invisible
  const entries = [Math.max(sigmaX, 0.25), -sigmaY * correlation, 0, across];
  return `matrix(${entries.map((entry) => entry.toFixed(2)).join(" ")} 0 0)`;
}
