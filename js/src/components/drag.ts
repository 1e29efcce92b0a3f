export interface Gesture {
  /** `dx` and `dy` are pixels from where the pointer went down. */
  move(dx: number, dy: number, event: PointerEvent): void;
  end(): void;
}

const CLICK_SLACK = 3;

/** `begin` runs once the pointer has really moved. If it never does, that was a `click`. */
export function onDrag(
  element: HTMLElement | SVGElement,
  begin: (down: PointerEvent) => Gesture | null,
  click?: () => void,
): void {
  const target = element as HTMLElement;
  target.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    down.stopPropagation();
    target.setPointerCapture(down.pointerId);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let gesture: Gesture | null | undefined;
    const move = (event: PointerEvent) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (gesture === undefined && Math.hypot(dx, dy) >= CLICK_SLACK) gesture = begin(down);
      gesture?.move(dx, dy, event);
    };
    const finish = (event: PointerEvent) => {
      listening.abort();
      if (gesture === undefined && event.type === "pointerup") click?.();
      gesture?.end();
    };
    // On the window, so that the drag still ends if its element is removed meanwhile.
    window.addEventListener("pointermove", move, options);
    window.addEventListener("pointerup", finish, options);
    window.addEventListener("pointercancel", finish, options);
  });
}
