const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** At most `digits` significant figures, with an exponent only for the very small or large. */
export function figures(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "n/a" : value > 0 ? "∞" : "-∞";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const needsExponent = size !== 0 && (size < 1e-3 || size >= 1e6);
  return needsExponent ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

export function powerOfTen(exponent: number): string {
  if (exponent === 0) return "1";
  const raised = [...String(exponent)].map((digit) => SUPERSCRIPTS[Number(digit)] ?? "⁻");
  return `10${raised.join("")}`;
}

export function withUnit(text: string, unit: string): string {
  return unit ? `${text} (${unit})` : text;
}

/** Shortened in the middle, since both a layer's name and the quantity tell parameters apart. */
export function elide(text: string, length: number): string {
  if (text.length <= length) return text;
  const tail = Math.floor((length - 1) / 2);
  return `${text.slice(0, Math.max(0, length - 1 - tail))}…${tail > 0 ? text.slice(-tail) : ""}`;
}
