import type { Field, Group } from "../lib/protocol";
import { clamp } from "../lib/stepping";
import type { Context } from "./context";
import { html, type Item, iconButton, Keyed, seriesClass, set, setText, textBox } from "./dom";
import { type Gesture, onDrag } from "./drag";
import { menus } from "./menu";
import { NumberField } from "./number-field";

/** A layer or a measurement: its name, its numbers, and more that fold away. */
export class TableRow implements Item<Group> {
  readonly element: HTMLElement;
  private readonly grip = iconButton("⠿", "", () => {});
  private readonly name;
  private readonly detail = html("span", "ir-detail");
  private readonly warning = set(html("span", "ir-warning", "⚠ too rough"), { role: "note" });
  private readonly unfold = iconButton("▾", "", () => this.toggleMore());
  private readonly remove;
  private readonly notes = html("div", "ir-notes");
  private readonly folded: HTMLElement;
  private readonly fields;
  private readonly more;
  private readonly menus;
  private open = false;

  constructor(
    private readonly context: Context,
    private group: Group,
  ) {
    const { id } = group;
    this.name = textBox("ir-name", "", (text) =>
      context.send({ kind: "configure", id, what: "name", text: [text] }),
    );
    this.remove = iconButton("×", "", () => context.send({ kind: "remove", id, index: 0 }));
    this.fields = this.fieldList((index) => group.captioned || index >= 3);
    this.more = this.fieldList(() => true);
    this.menus = menus(context, html("div", "ir-menus"));
    this.folded = html("div", "ir-more", this.more.parent, this.menus.parent, this.notes);
    this.grip.classList.add("ir-grip");
    const title = html("div", "ir-row-title", this.name.element, this.detail, this.warning);
    const actions = html("div", "ir-row-actions", this.remove, this.unfold);
    this.element = html("div", "", this.grip, title, this.fields.parent, actions, this.folded);
    onDrag(this.grip, () => this.beginMove());
    this.grip.addEventListener("keydown", (event) => {
      const shift = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!shift) return;
      event.preventDefault();
      const moved = this.moveTo(this.siblings().indexOf(this.element) + shift);
      moved.then(() => requestAnimationFrame(() => this.grip.focus()));
    });
  }

  update(group: Group): void {
    this.group = group;
    const { name } = group;
    const label = (element: Element, text: string, shown: boolean) =>
      set(element, { "aria-label": text, title: text, disabled: !shown });
    set(this.element, {
      class: group.colour === null ? "ir-row" : `ir-row ir-keyed ${seriesClass(group.colour)}`,
      "data-siblings": group.siblings,
      "data-nested": group.nested,
    });
    set(this.name.element, {
      "aria-label": `Name of ${name}`,
      title: name,
      disabled: !group.renamable,
    });
    this.name.show(name);
    label(this.grip, `Move ${name}`, group.siblings !== null);
    label(this.remove, `Remove ${name}`, group.removable);
    label(
      this.unfold,
      `More of ${name}`,
      group.more.length + group.menus.length + group.notes.length > 0,
    );
    set(this.unfold, { "aria-expanded": `${this.open}` });
    setText(this.detail, group.detail);
    set(this.warning, {
      hidden: !group.warning,
      title: group.warning,
      "aria-label": group.warning,
    });
    if (group.banner) setText(set(this.fields.parent, { class: "ir-banner" }), group.banner);
    else this.fields.update(group.fields);
    set(this.folded, { hidden: !this.open });
    this.more.update(this.open ? group.more : []);
    if (!this.open) return;
    this.menus.update(group.menus);
    setText(this.notes, group.notes.join(" "));
  }

  private fieldList(captioned: (index: number) => boolean) {
    const indices = new Map<Field | null, number>();
    const key = (field: Field | null, index: number) => {
      if (index === 0) indices.clear();
      indices.set(field, index);
      return field ? `${field.id} ${captioned(index)}` : `gap ${index}`;
    };
    return new Keyed<Field | null>(html("div", "ir-fields"), key, (field) =>
      field
        ? new NumberField(this.context, field, captioned(indices.get(field) ?? 0))
        : { element: html("div"), update() {} },
    );
  }

  private toggleMore(): void {
    this.open = !this.open;
    this.update(this.group);
  }

  private siblings(): Element[] {
    const rows = [...(this.element.parentElement?.children ?? [])];
    return rows.filter((row) => row.getAttribute("data-siblings") === this.group.siblings);
  }

  private moveTo(index: number) {
    const last = this.siblings().length - 1;
    return this.context.send({ kind: "move", id: this.group.id, index: clamp(index, 0, last) });
  }

  private beginMove(): Gesture {
    const others = this.siblings().filter((row) => row !== this.element);
    let index = this.siblings().indexOf(this.element);
    const mark = (shown: boolean) => {
      for (const [i, row] of others.entries()) {
        const side = i === index ? "before" : i === index - 1 && index === others.length && "after";
        set(row, { "data-drop": shown && side });
      }
    };
    return {
      move: (_dx, dy, event) => {
        set(this.element, { style: `transform:translateY(${dy}px)`, "data-moving": true });
        const boxes = others.map((row) => row.getBoundingClientRect());
        index = boxes.filter((box) => box.top + box.height / 2 < event.clientY).length;
        mark(true);
      },
      end: () => {
        set(this.element, { style: null, "data-moving": false });
        mark(false);
        this.moveTo(index);
      },
    };
  }
}
