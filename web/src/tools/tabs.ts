/** Which of the three tools is on show. */

import { byId, onClick, setPressed } from "../dom";

const TOOLS = ["inspect", "score", "rules"] as const;

export function showTool(chosen: (typeof TOOLS)[number]): void {
  for (const tool of TOOLS) {
    setPressed(`tab-${tool}`, tool === chosen);
    byId(tool).hidden = tool !== chosen;
  }
}

export function setUpTabs(redraw: () => void): void {
  for (const tool of TOOLS) {
    onClick(`tab-${tool}`, () => {
      showTool(tool);
      redraw();
    });
  }
  showTool("inspect");
}
