import { byIndex, html, Keyed, seriesClass, set, setText } from "./dom";

export interface Labelled {
  label: string;
  colour: number;
}

export function legend(): Keyed<Labelled> {
  return new Keyed<Labelled>(html("div", "ir-legend"), byIndex, () => {
    const element = html("span");
    const update = ({ label, colour }: Labelled) => {
      setText(set(element, { class: seriesClass(colour) }), label);
    };
    return { element, update };
  });
}
