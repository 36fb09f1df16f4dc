// The errors that recur in different programs of a model, which later prompts warn of. LISA calls them project rules.

/** An error goes into later prompts once so many programs have made it. */
const LEAST_PROGRAMS = 2;
const MOST_EXAMPLES = 3;

export class RecurringErrors {
  private readonly kinds = new Map<string, { programs: Set<string>; examples: Set<string> }>();

  record(program: string, reason: string, code: string | undefined): void {
    const kind = reason
      .replace(/'[^']*'/g, "'_'")
      .replace(/\b(0x)?\d[\da-f]*\b|; did you mean.*|, after \w+ had returned/g, '');
    const known = this.kinds.get(kind) ?? { programs: new Set(), examples: new Set() };
    this.kinds.set(kind, known);
    known.programs.add(program);
    if (known.examples.size < MOST_EXAMPLES)
      known.examples.add(code ? `${reason}, at \`${code.slice(0, 120)}\`` : reason);
  }

  /** The most frequent first. */
  list(): string[] {
    return [...this.kinds.values()]
      .filter(({ programs }) => programs.size >= LEAST_PROGRAMS)
      .sort((a, b) => b.programs.size - a.programs.size)
      .map(({ examples }) => `- ${[...examples].join('; ')}`);
  }
}
