/** Where the last `count` lines of a text begin, with the line break before them. */
export function startOfLastLines(text: string, count: number): number {
  let start = text.length;
  for (let line = 0; line < count && start > 0; line++) start = text.lastIndexOf("\n", start - 1);
  return Math.max(start, 0);
}

/** `name`, or else the first of name-2, name-3, … that is not taken. */
export function unusedName(stem: string, ending: string, taken: string[]): string {
  const lowered = new Set(taken.map((name) => name.toLowerCase()));
  for (let count = 1; ; count++) {
    const name = `${stem}${count > 1 ? `-${count}` : ""}${ending}`;
    if (!lowered.has(name.toLowerCase())) return name;
  }
}
