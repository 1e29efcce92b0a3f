import type { Field } from "./protocol";

type Steppable = Pick<Field, "low" | "high" | "step" | "logarithmic" | "whole">;

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

/** The value `steps` away from `start`, within the field's limits and free of rounding noise. */
export function stepped(field: Steppable, start: number, steps: number): number {
  if (steps === 0) return start;
  const value = field.logarithmic
    ? Number((start * Math.exp(steps * field.step)).toPrecision(3))
    : Number((start + steps * field.step).toFixed(Math.max(12, 3 - Math.log10(field.step)) | 0));
  const bounded = clamp(value, field.low ?? -Infinity, field.high ?? Infinity);
  return field.whole ? Math.round(bounded) : Number(bounded.toPrecision(12));
}
