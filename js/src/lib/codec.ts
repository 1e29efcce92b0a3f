import type { Frame } from "./protocol";

/** Put the arrays of a message's one buffer back where Python's `pack` took them out. */
export function unpack(content: unknown, buffer: ArrayBufferView): Frame {
  // A copy, because a view into the websocket's message need not be aligned to 8 bytes.
  const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice();
  const numbers = new Float64Array(bytes.buffer);
  const restore = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restore);
    if (typeof value !== "object" || value === null) return value;
    if ("$array" in value) return numbers.subarray(...(value.$array as [number, number]));
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, restore(inner)]));
  };
  return restore(content) as Frame;
}
