import type { Render } from "@anywidget/types";
import { Board } from "../components/board";
import { unpack } from "../lib/codec";
import "../style/index.css";

const render: Render<{ panels: string[] }> = ({ model, el }) => {
  const board = new Board(model.get("panels"), (envelope, buffers) =>
    model.send(envelope, undefined, buffers),
  );
  const receive = (content: unknown, [buffer]: DataView[]) =>
    buffer && board.receive(unpack(content, buffer));
  model.on("msg:custom", receive);
  el.classList.add("ipyreflect-host");
  el.append(board.element);
  return () => {
    model.off("msg:custom", receive);
    board.close();
  };
};

export default { render };
