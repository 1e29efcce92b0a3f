import { PageConfig } from "@jupyterlab/coreutils";
import { DRAG_EVENT } from "../lib/events";

const OPTION = "untracked_message_types";

/**
 * JupyterLab redraws its busy indicators twice for every widget message, which costs a drag a
 * third of its frames. So for as long as one of our drags lasts, it is told not to count them.
 */
export const quietDrags = {
  id: "ipyreflect:quiet-drags",
  description: "Keeps the busy indicator still during a drag in an ipyreflect view.",
  autoStart: true,
  activate(): void {
    const usual = PageConfig.getOption(OPTION);
    const quiet = JSON.stringify([...JSON.parse(usual || "[]"), "comm_msg"]);
    window.addEventListener(DRAG_EVENT, (event) => {
      PageConfig.setOption(OPTION, (event as CustomEvent<boolean>).detail ? quiet : usual);
    });
  },
};
