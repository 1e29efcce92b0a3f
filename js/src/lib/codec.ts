import type { Frame } from "./protocol";

type Place = [start: number, length: number];

/** Put the arrays of a message's one buffer back where Python's `pack` took them out. */
export function unpack(content: unknown, buffer: ArrayBufferView): Frame {
  // A copy, because a view into the websocket's message need not be aligned to 8 bytes.
  const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice();
  const restore = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restore);
    if (typeof value !== "object" || value === null) return value;
    if ("$floats" in value) return new Float64Array(bytes.buffer, ...(value.$floats as Place));
    if ("$bytes" in value) return new Uint8Array(bytes.buffer, ...(value.$bytes as Place));
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, restore(inner)]));
  };
  return restore(content) as Frame;
}
