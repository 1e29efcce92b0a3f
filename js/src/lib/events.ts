/** Sent to the window, with `detail` true when a drag begins and false when it ends. */
export const DRAG_EVENT = "ipyreflect:drag";
