/** A battle, as links hold it and the engine takes it. docs/formats.md has the keys. */

import { builtInSource, showpieces } from "../generated/ferromars_web";

export type Machine = "mars" | "rvm";
export type Settings = Record<string, number | number[] | string>;

export interface Warrior {
  file: string;
  source: string;
  /** Its key on the shelf, if it is the user's own. */
  id?: string;
  /** The lines at which a run stops. */
  breakpoints?: number[];
}

export interface Scene {
  machine: Machine;
  preset: string | null;
  settings: Settings;
  seed: string;
  own_placements: boolean;
  rounds: number | null;
  round: number;
  cycle: number;
  warriors: Warrior[];
  moment?: { position: number; seat: number; cell: { space: number; address: number } | null };
  /** The breakpoints that are on no line, as a session gives them. Links leave these out. */
  stops?: string;
}

export const MOST_SEATS = 8;
export const EXTENSIONS: Record<Machine, string> = { mars: "red", rvm: "war" };

/** Half of an emoji is no text that Rust will take. */
export function toJson(scene: Scene): string {
  return JSON.stringify(scene, (_, value: unknown) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

/** What a source calls itself, for a list. */
export function nameIn(source: string): string {
  return /^\s*(?:;|#\s*)name\b:?(.*)/im.exec(source)?.[1]?.trim().slice(0, 60) ?? "";
}

export function builtIn(path: string): Warrior {
  return { file: path.slice(path.indexOf("/") + 1), source: builtInSource(path) ?? "" };
}

/** Two built-in warriors, unless `changes` name others. */
export function newScene(machine: Machine, changes: Partial<Scene> = {}): Scene {
  const scene: Scene = {
    machine,
    preset: machine === "mars" ? "94" : null,
    settings: {},
    seed: "1",
    own_placements: false,
    rounds: null,
    round: 1,
    cycle: 1,
    warriors: [],
    ...changes,
  };
  if (scene.warriors.length === 0) scene.warriors = showpieces(toJson(scene)).map(builtIn);
  return scene;
}
