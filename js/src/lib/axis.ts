import { scaleLinear, scaleLog } from "d3-scale";
import { figures, powerOfTen } from "./format";

export type Domain = [number, number];

export interface Axis {
  domain: Domain;
  log: boolean;
  label: string;
}

export interface Tick {
  value: number;
  text: string;
}

export const scaleOf = (axis: Axis, range: Domain) =>
  (axis.log ? scaleLog() : scaleLinear()).domain(axis.domain).range(range);

/** The least and greatest of the values that an axis of this kind can show. */
export function extent(arrays: Iterable<ArrayLike<number>>, log: boolean): Domain | null {
  let low = Infinity;
  let high = -Infinity;
  for (const array of arrays) {
    for (let i = 0; i < array.length; i++) {
      const value = array[i] as number;
      if (!Number.isFinite(value) || (log && value <= 0)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return low <= high ? [low, high] : null;
}

/** Wider by `share` of its length at each end, and never of no length. */
export function padded([low, high]: Domain, log: boolean, share: number): Domain {
  if (log) {
    const factor = high > low * 1.001 ? (high / low) ** share : 2;
    return [low / factor, high * factor];
  }
  const margin = (high - low) * share || 1;
  return [low - margin, high + margin];
}

/** Out to the next half decades, so that small changes leave the axis alone. */
export function halfDecades([low, high]: Domain): Domain {
  const [from, to] = [Math.floor(2 * Math.log10(low) - 0.2), Math.ceil(2 * Math.log10(high) + 0.2)];
  return [10 ** (from / 2), 10 ** (to / 2)];
}

/** At most about `count` labelled ticks. */
export function ticksOf({ domain: [low, high], log }: Axis, count: number): Tick[] {
  const decades = log ? Math.log10(high / low) : 0;
  if (decades < 0.8) {
    const values = scaleLinear().domain([low, high]).ticks(count);
    return values.map((value) => ({ value, text: figures(value, 10) }));
  }
  const multiples = decades * 3 <= count + 1 ? [1, 2, 5] : [1];
  const stride = Math.max(1, Math.ceil(decades / (count + 1)));
  const plain = multiples.length > 1 || (low >= 3e-4 && high <= 3e4);
  const ticks: Tick[] = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high) + 1e-9; power++) {
    for (const multiple of power % stride ? [] : multiples) {
      const value = multiple * 10 ** power;
      if (value < low * 0.999999 || value > high * 1.000001) continue;
      ticks.push({ value, text: plain ? figures(value) : powerOfTen(power) });
    }
  }
  return ticks;
}
