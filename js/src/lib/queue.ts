import type { Envelope, Request } from "./protocol";

const SLOW_MS = 1500;
const LOST_MS = 4000;

interface Entry {
  request: Request;
  buffers: ArrayBuffer[];
  waiting: Array<(refusal: string | null) => void>;
}

export interface Transport {
  send(envelope: Envelope, buffers: ArrayBuffer[]): void;
  /** The kernel has stopped answering, or has started again. */
  stalled(isStalled: boolean): void;
}

const isLive = (request: Request) => "live" in request && request.live;

/** One request in flight. Of a drag's values only the latest is sent; nothing else is dropped. */
export class RequestQueue {
  private readonly prefix = Math.random().toString(36).slice(2);
  private serial = 0;
  private queued: Entry[] = [];
  private flying: (Entry & { ticket: string }) | null = null;
  private timers: Array<ReturnType<typeof setTimeout>> = [];

  constructor(private readonly transport: Transport) {}

  get idle(): boolean {
    return this.flying === null;
  }

  /** Resolves when the request, or one that replaced it, is answered: with the refusal, if any. */
  push(request: Request, buffers: ArrayBuffer[] = []): Promise<string | null> {
    return new Promise((resolve) => {
      const last = this.queued.at(-1);
      const replaces = last && isLive(last.request) && last.request.kind === request.kind;
      const waiting = replaces ? (this.queued.pop()?.waiting ?? []) : [];
      waiting.push(resolve);
      this.queued.push({ request, buffers, waiting });
      if (this.idle) this.sendNext();
    });
  }

  /** Whether the ticket was one of ours. */
  answered(ticket: string | null, refusal: string | null): boolean {
    if (ticket === null || ticket !== this.flying?.ticket) return !!ticket?.startsWith(this.prefix);
    this.transport.stalled(false);
    this.finish(refusal);
    return true;
  }

  close(): void {
    this.timers.forEach(clearTimeout);
  }

  private finish(refusal: string | null): void {
    const waiting = this.flying?.waiting ?? [];
    this.close();
    this.flying = null;
    this.sendNext();
    for (const resolve of waiting) resolve(refusal);
  }

  private sendNext(): void {
    const entry = this.queued.shift();
    if (!entry) return;
    const ticket = `${this.prefix}:${this.serial++}`;
    this.flying = { ...entry, ticket };
    this.timers = [setTimeout(() => this.transport.stalled(true), SLOW_MS)];
    // It or its answer may be lost. Python carries out each ticket once, however often it comes.
    const send = () => {
      this.timers[1] = setTimeout(send, LOST_MS);
      this.transport.send({ ticket, request: entry.request }, entry.buffers);
    };
    send();
  }
}
