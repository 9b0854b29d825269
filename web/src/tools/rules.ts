/** The form for the rules. The engine judges every value, and says what is wrong with one. */

import { allRounds, presets, settingsInForce } from "../../generated/ferromars_web";
import { byId, element, setText } from "../dom";
import type { Machine, Scene, Settings } from "../scene";
import { capitalised, messageOf, ungrouped, wholeNumber } from "../words";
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
  const fill = (): void =>
    fillForm(form, workbench.scene, JSON.parse(settingsInForce(workbench.json)) as Settings);
  form.addEventListener("change", ({ target }) => {
    const control = target as HTMLInputElement;
    try {
      workbench.changeRules(changeFrom(control, workbench));
    } catch (error) {
      const label = control.labels?.[0]?.firstChild?.textContent;
      setText(
        "rules-problem",
        `${label}: “${control.value}” was not used. ${capitalised(messageOf(error))}.`,
      );
      fill();
    }
  });
  workbench.changed.listen((change) => {
    if (change === "edit") return;
    if (machine !== workbench.scene.machine) buildForm(workbench.scene.machine);
    machine = workbench.scene.machine;
    fill();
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

/** What one control asks for. No other is read, so none can stand in its way. */
function changeFrom(control: HTMLInputElement, { scene, json }: Workbench): Partial<Scene> {
  const { name } = control;
  const text = control.value.trim();
  if (name === "preset") return { preset: text || null, settings: {} };
  if (name === "own") return { own_placements: control.checked };
  if (name === "seed") return { seed: ungrouped(text) || "1" };
  if (name === "rounds" && text.toLowerCase() === "all") return { rounds: allRounds(json) };
  if (name === "rounds") return { rounds: text ? wholeNumber(text) : null };
  const settings = { ...scene.settings };
  if (text) settings[name] = settingOf(name, text, scene.machine);
  else delete settings[name];
  return { settings };
}

/** A name, a number, or a list with a number for each RVM. */
function settingOf(name: string, text: string, machine: Machine): Settings[string] {
  if (name === "dialect" || name === "load") return text;
  // Only a memory is large enough for 1,500 to be one number rather than two.
  const items = (name === "core_size" ? ungrouped(text) : text).split(",");
  const mayBeAList = machine === "rvm" && ["core_size", "speed", "buffer"].includes(name);
  return mayBeAList && items.length > 1
    ? items.map((item) => wholeNumber(item))
    : wholeNumber(text);
}
