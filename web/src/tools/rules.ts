/** The form for the rules. The engine judges every value, and says what is wrong with one. */

import { presets, settingsInForce } from "../../generated/ferromars_web";
import { byId, element, setText } from "../dom";
import type { Machine, Scene, Settings } from "../scene";
import { capitalised, messageOf } from "../words";
import type { Workbench } from "../workbench";

/** Each setting's label, by its key. */
const LABELS: Record<Machine, Record<string, string>> = {
  mars: {
    core_size: "Cells in the core",
    cycles: "Cycles until a tie",
    processes: "Most processes",
    length: "Longest warrior",
    distance: "Least distance",
    pspace: "Cells of p-space",
    read_limit: "Read limit",
    write_limit: "Write limit",
    dialect: "Dialect",
  },
  rvm: {
    rvms: "RVMs in a network",
    core_size: "Words of memory",
    cycles: "Ticks in a game",
    processes: "Most processes",
    length: "Longest program",
    speed: "Ticks to a cycle",
    buffer: "Words in a buffer",
    load: "How programs are loaded",
  },
};

export function setUpRules(workbench: Workbench): void {
  const form = byId<HTMLFormElement>("rules");
  let machine: Machine | null = null;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    const changes = readForm(form, workbench.scene.machine);
    if (target === form.elements.namedItem("preset")) changes.settings = {};
    try {
      workbench.changeRules(changes);
    } catch (error) {
      setText("rules-problem", `${capitalised(messageOf(error))}.`);
    }
  });
  workbench.changed.listen((change) => {
    if (change === "edit") return;
    if (machine !== workbench.scene.machine) buildForm(workbench.scene.machine);
    machine = workbench.scene.machine;
    fillForm(form, workbench.scene, JSON.parse(settingsInForce(workbench.json)) as Settings);
    setText("rules-problem", "");
  });
}

function buildForm(machine: Machine): void {
  const field = (label: string, control: HTMLElement): HTMLElement =>
    element("label", {}, element("span", {}, label), control);
  const text = ([name, label]: [string, string]): HTMLElement =>
    field(label, element("input", { name, autocomplete: "off" }));
  const hills = [new Option("The default", ""), ...presets().map((name) => new Option(name))];
  byId("rule-fields").replaceChildren(
    ...(machine === "mars" ? [field("Hill", element("select", { name: "preset" }, ...hills))] : []),
    ...Object.entries(LABELS[machine]).map(text),
    text(["rounds", "Rounds in a match"]),
    text(["seed", "Seed"]),
    field("Deal this battle as a score does", element("input", { name: "own", type: "checkbox" })),
  );
}

function fillForm(form: HTMLFormElement, scene: Scene, inForce: Settings): void {
  const control = (name: string): HTMLInputElement =>
    form.elements.namedItem(name) as HTMLInputElement;
  for (const key of Object.keys(LABELS[scene.machine])) {
    control(key).value = String(scene.settings[key] ?? "");
    control(key).placeholder = String(inForce[key] ?? "none");
  }
  if (scene.machine === "mars") control("preset").value = scene.preset ?? "";
  control("rounds").value = String(scene.rounds ?? "");
  control("rounds").placeholder = "up to 200";
  control("seed").value = scene.seed;
  control("own").checked = scene.own_placements;
}

function readForm(form: HTMLFormElement, machine: Machine): Partial<Scene> {
  const data = new FormData(form);
  const text = (name: string): string => String(data.get(name) ?? "").trim();
  const settings: Settings = {};
  for (const key of Object.keys(LABELS[machine])) {
    if (text(key)) settings[key] = key === "dialect" ? text(key) : valueOf(text(key));
  }
  return {
    preset: text("preset") || null,
    settings,
    // What is no number goes to the engine too, which names it in its refusal.
    rounds: text("rounds") ? (valueOf(text("rounds")) as number) : null,
    seed: text("seed") || "1",
    own_placements: data.has("own"),
  };
}

/** A number, a list with one for each RVM, or a name. */
function valueOf(text: string): Settings[string] {
  if (/^\d+$/.test(text)) return Number(text);
  return /^\d+(\s*,\s*\d+)+$/.test(text) ? text.split(",").map(Number) : text;
}
