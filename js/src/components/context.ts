import type { Parts, Request } from "../lib/protocol";

/** All that a component knows of the world outside it. */
export interface Context {
  /** Resolves with the refusal, if any, once the request has been answered. */
  send(request: Request, buffers?: ArrayBuffer[]): Promise<string | null>;
  /** A drag of the model begins or ends. */
  dragging(active: boolean): void;
  /** Whether axes should hold still. */
  readonly holding: boolean;
  readonly selected: string | null;
}

export interface Panel {
  title: string;
  /** Shown beside the title. */
  controls: HTMLElement[];
  body: HTMLElement;
  draw(parts: Parts): void;
}
