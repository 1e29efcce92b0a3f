import { afterEach, describe, expect, it, vi } from "vitest";
import { extent, ticksOf } from "../src/lib/axis";
import { unpack } from "../src/lib/codec";
import { figures, powerOfTen } from "../src/lib/format";
import { startOfLastLines, unusedName } from "../src/lib/lines";
import { ellipseTransform, linePath } from "../src/lib/paths";
import type { Envelope, Request } from "../src/lib/protocol";
import { RequestQueue } from "../src/lib/queue";
import { stepped } from "../src/lib/stepping";

describe("the request queue", () => {
  const drag = (value: number, live = true): Request => ({ kind: "set", id: "1", value, live });
  const undo: Request = { kind: "command", name: "undo" };
  function open() {
    vi.useFakeTimers();
    const [sent, stalled] = [[] as Envelope[], vi.fn()];
    const queue = new RequestQueue({ send: (envelope) => sent.push(envelope), stalled });
    const answer = (refusal: string | null = null) =>
      queue.answered(sent.at(-1)?.ticket ?? "", refusal);
    return { queue, sent, stalled, answer };
  }
  afterEach(() => vi.useRealTimers());

  it("skips to a drag's latest value, and drops nothing else", () => {
    const { queue, sent, answer } = open();
    for (let value = 0; value < 200; value++) queue.push(drag(value));
    for (const request of [drag(200, false), undo, undo]) queue.push(request);
    while (!queue.idle) answer();
    expect(sent.map(({ request }) => request)).toEqual([drag(0), drag(200, false), undo, undo]);
  });

  it("hands the refusal to whoever asked, and ignores other pages' answers", async () => {
    const { queue, answer } = open();
    const asked = queue.push(undo);
    expect(queue.answered("other:0", null)).toBe(false);
    answer("no");
    expect(await asked).toBe("no");
  });

  it("says when the kernel is silent, then asks again under the same ticket", () => {
    const { queue, sent, stalled, answer } = open();
    queue.push(undo);
    vi.advanceTimersByTime(7000);
    expect(stalled).toHaveBeenLastCalledWith(true);
    expect(sent).toEqual([sent[0], sent[0]]);
    answer();
    expect(stalled).toHaveBeenLastCalledWith(false);
  });
});

it("unpacks arrays from an unaligned buffer, with NaN and infinity", () => {
  const bytes = new Uint8Array(27);
  bytes.set(new Uint8Array(new Float64Array([1, Number.NaN, Infinity]).buffer), 3);
  const frame = unpack({ parts: [{ $floats: [8, 2] }] }, new DataView(bytes.buffer, 3));
  expect(frame).toEqual({ parts: [new Float64Array([Number.NaN, Infinity])] });
});

it("finds the last lines of a text, and a name that is not taken", () => {
  expect([0, 1, 2, 9].map((count) => "a\nbb\n".slice(startOfLastLines("a\nbb\n", count)))).toEqual([
    "",
    "\n",
    "\nbb\n",
    "a\nbb\n",
  ]);
  expect(unusedName("plan", ".reflect", ["Plan.reflect", "plan-2.reflect"])).toBe("plan-3.reflect");
});

it("steps to tidy values within the limits", () => {
  const field = { low: 0, high: 1, step: 0.1, logarithmic: false, whole: false };
  expect([2, -5, 50].map((steps) => stepped(field, 0.1, steps))).toEqual([0.3, 0, 1]);
  expect(stepped({ ...field, logarithmic: true }, 1e-6, 23.026)).toBe(1e-5);
});

it("writes numbers and ticks", () => {
  expect([1234.5, 1.5e-6, 0, Infinity].map((x) => figures(x))).toEqual([
    "1230",
    "1.5e-6",
    "0",
    "∞",
  ]);
  expect(powerOfTen(-12)).toBe("10⁻¹²");
  const ticks = ticksOf({ domain: [0.01, 0.3], log: true, label: "" }, 5);
  expect(ticks.map(({ text }) => text)).toEqual(["0.01", "0.02", "0.05", "0.1", "0.2"]);
  expect(extent([[-1, 0, 2, Number.NaN], [5]], true)).toEqual([2, 5]);
});

it("breaks a line where a point cannot be drawn", () => {
  const same = (value: number) => value;
  expect(linePath([0, 1, 2, 3], [0, 1, Number.NaN, 3], same, same)).toBe("M0 0L1 1M3 3");
});

it("draws an ellipse with the covariance that it was given", () => {
  const [a = 0, b = 0, , d = 0] = ellipseTransform(30, 20, 0.6).slice(7).split(" ").map(Number);
  // The y axis of a picture points down.
  expect([a * a, -a * b, b * b + d * d]).toEqual([900, 360, 400]);
});
