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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A margin is rounded up, as on the command line, so that only an exact score shows 0. */
export function withMargin(score: number, margin: number | null): string {
  const doubt = margin === null ? "" : ` ± ${(Math.ceil(margin * 10) / 10).toFixed(1)}`;
  return score.toFixed(1) + doubt;
}
