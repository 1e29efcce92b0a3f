import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Kernel, KernelMessage } from "@jupyterlab/services";
import { unpack } from "../lib/codec";
import { startOfLastLines } from "../lib/lines";
import type { Envelope, Frame } from "../lib/protocol";

export type BoardName = "model" | "monitor";
export type ProjectContext = DocumentRegistry.IContext<DocumentRegistry.ICodeModel>;

/** What an empty file is to become. */
export interface Start {
  name: string;
  file: string | null;
  instrument: string;
}

export type Status =
  | { state: "open"; panels: Record<BoardName, string[]>; warning: string | null }
  | { state: "waiting" | "refused" | "no kernel"; text: string };

export interface Listener {
  showStatus(status: Status): void;
  showFrame(board: BoardName, frame: Frame): void;
}

interface Change {
  head: string;
  kept: number;
  ids: string[];
}

export interface NotebookPlan {
  cells: string[];
  needs_copy: boolean;
}

// src/ipyreflect/lab/document.py sends these.
type Message =
  | { kind: "frame"; board: BoardName; frame: unknown; change: Change | null }
  | { kind: "refused"; reason: string }
  | ({ kind: "notebook" } & NotebookPlan)
  | {
      kind: "opened";
      panels: Record<BoardName, string[]>;
      ids: string[];
      change: Change | null;
      warning: string | null;
    };

interface Asked {
  board: BoardName;
  envelope: Envelope;
  buffers: ArrayBuffer[];
  tries: number;
}

const SERVE = "__import__('ipyreflect.lab.document', fromlist=['serve']).serve()";
const PIECE = 4_000_000; // bytes; the server closes the websocket at 10 MB
const MISSING =
  "This kernel does not have ipyreflect. In its environment, run pip install on ipyreflect's " +
  "wheel or checkout and restart the kernel, or choose another kernel in the toolbar.";

/** Ties a document to its kernel. All views of the document share it. */
export class Connection {
  readonly listeners = new Set<Listener>();
  status: Status = { state: "waiting", text: "Starting the kernel…" };
  start: Start | null = null;
  private comm: Kernel.IComm | null = null;
  private attempt: object | null = null;
  /** Names the saved version of the file, which a kernel may still have unsaved changes to. */
  private base = "";
  private ids: string[] = [];
  private applying = false;
  private changedInSave = false;
  private readonly unanswered = new Map<string, Asked>();
  private notebookWanted: ((plan: NotebookPlan) => void) | null = null;

  constructor(readonly context: ProjectContext) {
    // Lab has no hook before a save, and an edit that is on its way must be part of it.
    const save = context.save.bind(context);
    context.save = () => this.settled().then(save);
    context.ready.then(() => {
      const session = context.sessionContext;
      this.base = this.savedVersion();
      session.kernelChanged.connect(() => this.lose("Starting the kernel…"));
      session.statusChanged.connect((_, status) => {
        if (/restarting|dead/.test(status)) this.lose("The kernel is restarting. Nothing is lost.");
        else this.connect();
      });
      session.connectionStatusChanged.connect((_, status) => {
        if (status === "connected") this.connect();
        else if (this.attempt) this.lose("Reconnecting to the kernel. Nothing is lost.");
      });
      context.saveState.connect((_, state) => {
        if (state === "started") this.changedInSave = false;
        if (state !== "completed") return;
        if (this.changedInSave) context.model.dirty = true; // Lab has just marked it clean
        this.base = this.savedVersion();
        this.post({ kind: "saved", base: this.base });
      });
      context.model.contentChanged.connect(() => {
        if (this.applying) return;
        // It was reloaded from the disk, so whatever the kernel holds is out of date.
        this.base = `reloaded ${Math.random()}`;
        this.unanswered.clear();
        this.lose("Opening…");
      });
      session.ready.then(() => this.lose("Starting the kernel…", !this.attempt));
    });
  }

  send(board: BoardName, envelope: Envelope, buffers: ArrayBuffer[]): void {
    const asked = this.unanswered.get(envelope.ticket) ?? { board, envelope, buffers, tries: 0 };
    this.unanswered.set(envelope.ticket, asked);
    if (this.status.state === "open") this.ask(asked);
    else if (!/command|select|cursor|export/.test(envelope.request.kind)) {
      this.context.model.dirty = true;
    }
  }

  /** Resolves when the text holds every edit that has been made, or cannot be made to. */
  async settled(): Promise<void> {
    const deadline = performance.now() + 10_000;
    while (this.unanswered.size && this.status.state === "open" && performance.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, 15));
    }
  }

  notebook(copy: string): Promise<NotebookPlan> {
    return new Promise((resolve) => {
      this.notebookWanted = resolve;
      this.post({ kind: "notebook", copy });
    });
  }

  retry(): void {
    this.lose("Opening…");
  }

  private savedVersion(): string {
    return this.context.contentsModel?.last_modified ?? "";
  }

  private get kernel(): Kernel.IKernelConnection | null {
    const kernel = this.context.sessionContext.session?.kernel;
    return kernel && kernel.status !== "dead" ? kernel : null;
  }

  private lose(text: string, really = true): void {
    if (!really || this.context.isDisposed) return;
    this.comm = this.attempt = null;
    const stopped = "The kernel is not running. Your changes are kept, and can be saved.";
    this.tell(this.kernel ? { state: "waiting", text } : { state: "no kernel", text: stopped });
    this.connect();
  }

  private async connect(): Promise<void> {
    const { kernel } = this;
    if (this.attempt || kernel?.connectionStatus !== "connected") return;
    if (/restarting/.test(kernel.status)) return;
    const attempt = {};
    this.attempt = attempt;
    const reply = await kernel.requestExecute({ code: SERVE, silent: true }).done.catch(() => null);
    if (this.attempt !== attempt) return;
    if (reply?.content.status !== "ok") {
      const cause = reply?.content.status === "error" ? reply.content : null;
      if (cause)
        this.tell({ state: "refused", text: `${MISSING} (${cause.ename}: ${cause.evalue})` });
      else this.attempt = null; // a restart cancelled it, and its end will bring us back
      return;
    }
    const comm = kernel.createComm("ipyreflect.document");
    comm.onMsg = (message) => void (this.comm === comm && this.receive(message));
    this.comm = comm;
    comm.open().done.catch(() => {});
    const bytes = new TextEncoder().encode(this.context.model.toString());
    for (let at = 0; at < bytes.length; at += PIECE) {
      this.post({ kind: "upload" }, [bytes.slice(at, at + PIECE).buffer]);
    }
    this.post({ kind: "open", base: this.base, ids: this.ids, start: this.start });
  }

  private post(data: object, buffers: ArrayBuffer[] = []): void {
    if (!this.comm || this.comm.isDisposed) return;
    this.comm.send(data as never, {}, buffers).done.catch(() => {});
  }

  private ask(asked: Asked): void {
    this.post({ kind: "request", board: asked.board, envelope: asked.envelope }, asked.buffers);
  }

  private receive({ content, buffers }: KernelMessage.ICommMsgMsg): void {
    const message = content.data as unknown as Message;
    if (message.kind === "notebook") this.notebookWanted?.(message);
    else if (message.kind === "refused") this.tell({ state: "refused", text: message.reason });
    else if (message.kind === "opened") {
      this.ids = message.ids;
      this.apply(message.change);
      if (this.start) this.context.save().catch(() => {}); // Lab shows why it failed
      this.start = null;
      const waiting = [...this.unanswered.values()];
      this.status = { state: "open", panels: message.panels, warning: message.warning };
      for (const asked of waiting) {
        // A request that has taken two kernels with it is not tried on a third.
        if (++asked.tries > 2) asked.envelope.request = { kind: "command", name: "refresh" };
        this.ask(asked);
      }
      this.tell(this.status);
    } else if (buffers?.[0]) {
      const buffer = ArrayBuffer.isView(buffers[0]) ? buffers[0] : new DataView(buffers[0]);
      const frame = unpack(message.frame, buffer);
      this.apply(message.change);
      this.unanswered.delete(frame.ticket ?? "");
      for (const listener of this.listeners) listener.showFrame(message.board, frame);
    }
  }

  private apply(change: Change | null): void {
    if (!change) return;
    const { sharedModel } = this.context.model;
    const text = sharedModel.getSource();
    const end = startOfLastLines(text, change.kept);
    this.ids = change.ids;
    if (text.slice(0, end) === change.head) return;
    this.applying = this.changedInSave = true;
    sharedModel.updateSource(0, end, change.head);
    sharedModel.clearUndoHistory(); // undo is the kernel's, and this would only grow
    this.applying = false;
  }

  private tell(status: Status): void {
    this.status = status;
    for (const listener of this.listeners) listener.showStatus(status);
  }
}

const connections = new WeakMap<ProjectContext, Connection>();

export function connectionOf(context: ProjectContext): Connection {
  const connection = connections.get(context) ?? new Connection(context);
  connections.set(context, connection);
  return connection;
}
