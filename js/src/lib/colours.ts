import { rgb } from "d3-color";
import { interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";

export interface Palette {
  /** RGBA for each of the 256 levels. Level 0, a missing point, is clear. */
  table: Uint32Array;
  gradient: string;
}

function palette(colourAt: (share: number) => string): Palette {
  const bytes = new Uint8Array(4 * 256);
  for (let level = 1; level < 256; level++) {
    const { r, g, b } = rgb(colourAt((level - 1) / 254));
    bytes.set([r, g, b, 255], 4 * level);
  }
  const stops = Array.from({ length: 11 }, (_, i) => colourAt(i / 10));
  return {
    table: new Uint32Array(bytes.buffer),
    gradient: `linear-gradient(to right,${stops.join()})`,
  };
}

export const SEQUENTIAL = palette(interpolateViridis);
export const DIVERGING = palette((share) => interpolateRdBu(1 - share));
