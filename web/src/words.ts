/** Numbers and errors, as people read them. */

export function number(value: number): string {
  return value.toLocaleString("en");
}

export function counted(count: number, noun: string): string {
  const ending = /(s|ch)$/.test(noun) ? "es" : "s";
  return `${number(count)} ${noun}${count === 1 ? "" : ending}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The libraries advise options of the command line. These say the same of the page. */
const ADVICE: [RegExp, string][] = [
  [/(?:try|use) `--rules (\w+)`/, "choose the hill $1 under Rules"],
  [/use `--core-size (\d+)`/, "set $1 cells under Rules"],
  [/which --rvms gives/, "which you can set up under Rules"],
  [/ \(`--rvms`\)/, ""],
  [/give the file the extension \.war/, "point at the underlined text to open it as DCoreWars"],
  [/give the file the extension \.red/, "choose Redcode at the top of the page"],
  [/ at line 1 column \d+$/, ""],
];

export function forThePage(text: string): string {
  return ADVICE.reduce((done, [theirs, ours]) => done.replace(theirs, ours), text);
}

export function messageOf(error: unknown): string {
  return forThePage(error instanceof Error ? error.message : String(error));
}

/** `80000` for `80,000` or `80 000`. Any other text is as it was. */
export function ungrouped(text: string): string {
  return /^\d{1,3}([,\s_']\d{3})+$/.test(text) ? text.replace(/\D/g, "") : text;
}

/** @throws If it is not one that the engine could hold. */
export function wholeNumber(text: string, subject = "it"): number {
  const MOST = 2 ** 32 - 1;
  const digits = ungrouped(text.trim());
  if (!/^\d+$/.test(digits)) throw new Error(`${subject} must be a whole number`);
  if (Number(digits) > MOST) throw new Error(`${subject} may be at most ${number(MOST)}`);
  return Number(digits);
}
