/** Light and dark, and the style sheet's colours for what is drawn on a canvas. */

import { onClick } from "./dom";
import { MOST_SEATS } from "./scene";
import { recall, store } from "./storage";

export type Colour = [red: number, green: number, blue: number];

export interface Palette {
  seats: Colour[];
  empty: Colour;
  ink: Colour;
  paper: Colour;
  alarm: Colour;
}

let current: Palette | null = null;

export function palette(): Palette {
  current ??= {
    seats: Array.from({ length: MOST_SEATS }, (_, seat) => colourOf(`--seat-${seat}`)),
    empty: colourOf("--empty"),
    ink: colourOf("--ink"),
    paper: colourOf("--card"),
    alarm: colourOf("--alarm"),
  };
  return current;
}

export function css([red, green, blue]: Colour, opacity = 1): string {
  return `rgb(${red} ${green} ${blue} / ${opacity})`;
}

function colourOf(variable: string): Colour {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${variable})`;
  const [red = 0, green = 0, blue = 0] = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return [Number(red), Number(green), Number(blue)];
}

/** Follows the system's theme, until the user chooses one. */
export function setUpTheme(redraw: () => void): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let choice = recall("theme");
  const isDark = (): boolean => choice === "dark" || (choice !== "light" && system.matches);
  const apply = (): void => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    current = null;
    redraw();
  };
  onClick("theme", () => {
    choice = isDark() ? "light" : "dark";
    store("theme", choice);
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
