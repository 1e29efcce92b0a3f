import { figures, withUnit } from "../lib/format";
import type { Field } from "../lib/protocol";
import { clamp, stepped } from "../lib/stepping";
import type { Context } from "./context";
import { button, html, type Item, set, setText } from "./dom";
import { type Gesture, onDrag } from "./drag";

const KEY_STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
};
const LONGEST_INLINE_UNIT = 3;

/** A number to drag, type or step, with its σ below it. */
export class NumberField implements Item<Field | null> {
  readonly element: HTMLElement;
  private readonly caption = html("span", "ir-caption");
  private readonly text = html("span");
  private readonly unit = html("span", "ir-unit");
  private readonly fill = html("span", "ir-fill");
  private readonly slider = html("div", "ir-number", this.text, this.unit, this.fill);
  private readonly badge = button("", "", () => this.toggleFree(), "ir-badge");
  /** What the user has asked for, until Python has answered. */
  private wanted: number | null = null;
  private requests = 0;

  constructor(
    private readonly context: Context,
    private field: Field,
    private readonly captioned: boolean,
  ) {
    set(this.slider, { role: "slider", tabindex: 0 });
    this.element = html(
      "div",
      "ir-field",
      set(this.caption, { hidden: !captioned }),
      this.slider,
      this.badge,
    );
    onDrag(
      this.slider,
      () => this.beginDrag(),
      () => this.type(),
    );
    this.slider.addEventListener("keydown", (event) => this.press(event));
    this.slider.addEventListener("focus", () => this.select());
  }

  update(field: Field | null): void {
    if (!field) return;
    this.field = field;
    const inlineUnit = field.unit.length <= LONGEST_INLINE_UNIT;
    set(this.element, {
      "data-state": field.state,
      "data-inherited": field.inherited,
      "data-selected": field.id === this.context.selected,
    });
    set(this.slider, {
      "aria-label": field.name,
      "aria-valuemin": field.low,
      "aria-valuemax": field.high,
      "aria-readonly": field.state === "linked" && "true",
      title: `${withUnit(field.name, field.unit)}: drag, or click to type`,
    });
    setText(set(this.caption, { title: withUnit(field.label, field.unit) }), field.label);
    setText(this.unit, this.captioned && inlineUnit ? field.unit : "");
    const action =
      field.state === "free" ? "Fix" : field.state === "fixed" ? "Free" : "Show the link of";
    set(this.badge, { hidden: field.state === "setting", title: `${action} ${field.name}` });
    setText(this.badge, field.badge);
    set(this.fill, { style: `transform:scaleX(${clamp(field.fill ?? 0, 0, 1).toFixed(3)})` });
    this.showValue();
  }

  private get value(): number {
    return this.wanted ?? this.field.value;
  }

  private showValue(): void {
    setText(this.text, figures(this.value, Math.abs(this.value) < 1e-3 ? 3 : 5));
    const spoken = `${figures(this.value, 6)} ${this.field.unit}`.trim();
    set(this.slider, { "aria-valuenow": this.value, "aria-valuetext": spoken });
  }

  private select(): void {
    const { id, state } = this.field;
    if (state !== "setting" && id !== this.context.selected)
      this.context.send({ kind: "select", id });
  }

  private toggleFree(): void {
    const { id, state } = this.field;
    this.select();
    if (state === "linked") return;
    this.context.send({
      kind: "configure",
      id,
      what: "state",
      text: [state === "free" ? "fixed" : "free"],
    });
  }

  private async request(value: number, live: boolean): Promise<void> {
    const serial = ++this.requests;
    this.wanted = value;
    this.showValue();
    await this.context.send({ kind: "set", id: this.field.id, value, live });
    if (serial === this.requests && !live) this.wanted = null;
  }

  private beginDrag(): Gesture | null {
    if (this.field.state === "linked") return null;
    const [field, start] = [this.field, this.value];
    let [steps, lastDx] = [0, 0];
    this.context.dragging(true);
    return {
      move: (dx, _dy, event) => {
        steps += Math.round(dx - lastDx) * (event.shiftKey ? 0.1 : 1);
        lastDx += Math.round(dx - lastDx);
        const value = stepped(field, start, steps);
        if (value !== this.value) this.request(value, true);
      },
      end: () => {
        this.context.dragging(false);
        this.request(this.value, false);
      },
    };
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = KEY_STEPS[event.key];
    const { field } = this;
    if (steps) {
      const sized = field.whole ? { ...field, step: Math.max(1, field.step) } : field;
      this.request(stepped(sized, this.value, steps * (event.shiftKey ? 10 : 1)), false);
    } else if (event.key === "Enter" && !event.shiftKey) this.type();
    else if (/^[\d.,=-]$/.test(event.key)) this.type(event.key);
    else return;
    event.preventDefault();
  }

  private type(first?: string): void {
    const before = figures(this.value, 12);
    const input = set(html("input", "ir-typing"), {
      "aria-label": `New value of ${this.field.name}`,
    });
    input.value = first ?? before;
    let open = true;
    const close = (keep: boolean, refocus: boolean) => {
      if (!open) return;
      open = false;
      const value = input.value.trim();
      if (keep && value !== before)
        this.context.send({ kind: "set", id: this.field.id, value, live: false });
      if (refocus) this.slider.focus();
      input.remove();
    };
    input.addEventListener("blur", () => close(true, false));
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === "Escape") close(event.key === "Enter", true);
    });
    this.slider.after(set(input, { style: `top:${this.slider.offsetTop}px` }));
    input.focus();
    if (first === undefined) input.select();
  }
}
