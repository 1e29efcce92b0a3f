import { Widget } from "@lumino/widgets";
import { Board } from "../components/board";
import { button, html, set, setText } from "../components/dom";
import type { Frame } from "../lib/protocol";
import type { BoardName, Connection, Listener, Status } from "./connection";

/** The content of a document's tab: the model's board or its monitor's, under any notice. */
export class ProjectView extends Widget implements Listener {
  showing: BoardName = "model";
  private readonly boards = new Map<BoardName, Board>();
  private panels = "";
  private readonly text = html("span");
  private readonly action = button(
    "",
    "",
    () => this.act(),
    "jp-Button jp-mod-styled jp-mod-accept",
  );
  private readonly notice = set(html("div", "ir-notice", this.text, this.action), {
    role: "alert",
  });

  constructor(
    readonly connection: Connection,
    save: () => void,
  ) {
    super();
    this.addClass("ir-document");
    this.node.tabIndex = -1;
    this.node.append(this.notice);
    this.node.addEventListener(
      "keydown",
      (event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        // Sending a typed number removes its box, and Lab would no longer know whose key this is.
        event.preventDefault();
        event.stopPropagation();
        this.flush().then(save);
      },
      { capture: true },
    );
    connection.listeners.add(this);
    this.showStatus(connection.status);
  }

  showStatus(status: Status): void {
    const text = status.state === "open" ? status.warning : status.text;
    const label = {
      open: "Close",
      waiting: "",
      refused: "Try again",
      "no kernel": "Start a kernel",
    };
    setText(this.text, text ?? "");
    setText(set(this.action, { hidden: status.state === "waiting" }), label[status.state]);
    set(this.notice, { hidden: !text, "data-state": status.state });
    // Edits wait for a kernel that is on its way, but with none to come they would be in vain.
    const stopped = status.state === "refused" || status.state === "no kernel";
    for (const { element } of this.boards.values()) set(element, { inert: stopped });
    if (status.state !== "open") return;
    if (this.panels !== JSON.stringify(status.panels)) this.closeBoards();
    this.panels = JSON.stringify(status.panels);
    for (const board of this.boards.values()) board.send({ kind: "command", name: "refresh" });
    this.showBoard(this.showing);
  }

  showBoard(name: BoardName): void {
    const { status } = this.connection;
    this.showing = name;
    if (status.state === "open" && !this.boards.has(name)) {
      const board = new Board(status.panels[name], (envelope, buffers) =>
        this.connection.send(name, envelope, buffers),
      );
      this.boards.set(name, board);
      this.node.append(board.element);
    }
    for (const [other, { element }] of this.boards) set(element, { hidden: other !== name });
  }

  showFrame(name: BoardName, frame: Frame): void {
    this.boards.get(name)?.receive(frame);
  }

  command(name: "undo" | "redo"): void {
    this.boards.get("model")?.send({ kind: "command", name });
  }

  /** Resolves once what has been typed or dragged is in the document's text. */
  async flush(): Promise<void> {
    for (const board of this.boards.values()) board.commitTyping();
    await this.connection.settled();
  }

  override dispose(): void {
    this.connection.listeners.delete(this);
    this.closeBoards();
    super.dispose();
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }

  private act(): void {
    const { status, context } = this.connection;
    const session = context.sessionContext;
    if (status.state === "open") set(this.notice, { hidden: true });
    else if (status.state === "refused") this.connection.retry();
    else session.changeKernel({ name: session.prevKernelName || session.kernelPreference.name });
  }

  private closeBoards(): void {
    for (const board of this.boards.values()) {
      board.close();
      board.element.remove();
    }
    this.boards.clear();
  }
}
