/** Finding and making elements. Strings always become text, never markup. */

type Child = Node | string;
type Tags = HTMLElementTagNameMap;

export function byId<T extends Element = HTMLElement>(id: string): T {
  const found = document.querySelector<T>(`#${id}`);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function element<K extends keyof Tags>(
  tag: K,
  properties: Partial<Tags[K]> = {},
  ...children: Child[]
): Tags[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function onClick(id: string, act: () => void): void {
  byId(id).addEventListener("click", act);
}

/** Leaves text that has not changed alone, so that it can be selected while a round runs. */
export function setText(id: string, text: string): void {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}

export function setPressed(id: string, isPressed: boolean): void {
  byId(id).ariaPressed = String(isPressed);
}

/** A seat's letter on its colour, so that nothing rests on colour alone. */
export function badge(seat: number): HTMLElement {
  return element("span", { className: `badge seat-${seat}` }, letter(seat));
}

export function letter(seat: number): string {
  return String.fromCharCode("A".charCodeAt(0) + seat);
}

export function button(text: string, onclick: () => void, className = "small"): HTMLButtonElement {
  return element("button", { className, onclick, type: "button" }, text);
}

export function paragraph(className: string, ...children: Child[]): HTMLElement {
  return element("p", { className }, ...children);
}

export function shape(tag: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Tells of something that went wrong, until it is dismissed or the battle is changed. */
export function notify(message: string): void {
  byId("notice").hidden = false;
  setText("notice-text", message);
}

/** Gives a canvas one pixel for each of the screen's, and clears it. */
export function fitCanvas(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.clearRect(0, 0, width, height);
  return context;
}
