// How often each postcondition and rule has held or been broken, with the lightest sequences that broke it.
import type { Ending } from '../../program/observation.js';
import { weightOf } from '../../program/sequence.js';
import type { BaseSequence } from '../../relations/relation-test.js';

export interface OracleTally {
  held: number;
  broken: number;
  /** Broken by an irregular sequence. These do not count as `broken`. */
  excused: number;
}

/** A sequence that broke something, before any triage. */
export interface Violation extends BaseSequence {
  /**
   * In a comparison of versions, `difference` means that the newer one does something else, and `mending` that it ends
   * cleanly where the older did not.
   */
  readonly kind: 'contract' | 'relation' | 'difference' | 'mending' | Extract<Ending, 'crash' | 'hang' | 'leak'>;
  /** The key of a rule or a postcondition, or else the function in which the run ended or differed. */
  readonly key: string;
  /** Tells apart the ways in which one key is broken. */
  readonly label: string;
  /** See irregular.ts. */
  readonly isRegular: boolean;
}

/** The log as plain data. */
export interface LogEntries {
  readonly tallies: ReadonlyMap<string, OracleTally>;
  readonly violations: readonly Violation[];
}

/** How many violations are kept for one label, and how many labels for one key. */
const MOST_ALIKE = 3;
const MOST_LABELS = 6;
const weight = ({ steps }: Violation): number => weightOf({ steps, cleanup: [] });
export const lighter = (a: Violation, b: Violation): number =>
  Number(b.isRegular) - Number(a.isRegular) || weight(a) - weight(b);

export class ViolationLog {
  readonly tallies = new Map<string, OracleTally>();
  private readonly kept = new Map<string, Map<string, Violation[]>>();

  tally(key: string): OracleTally {
    const tally = this.tallies.get(key) ?? { held: 0, broken: 0, excused: 0 };
    this.tallies.set(key, tally);
    return tally;
  }

  add(violation: Violation): void {
    const key = `${violation.kind} ${violation.key}`;
    const labels = this.kept.get(key) ?? new Map<string, Violation[]>();
    const label = violation.isRegular ? violation.label : '';
    this.kept.set(key, labels);
    if (labels.size >= MOST_LABELS && !labels.has(label)) return;
    const alike = labels.get(label) ?? [];
    const isNew = !alike.some((each) => weight(each) === weight(violation));
    if (isNew) labels.set(label, [...alike, violation].sort(lighter).slice(0, MOST_ALIKE));
  }

  /** Drops the violations that can no longer lead to a finding, to make room for others. */
  discard(isVoid: (violation: Violation) => boolean): void {
    const standing = [...this.kept.values()].flatMap((labels) => [...labels.values()].flat());
    this.kept.clear();
    for (const violation of standing) if (!isVoid(violation)) this.add(violation);
  }

  /**
   * For each key that was broken, its violations: the regular ones first, and each label's lightest before any second.
   */
  groups(): Violation[][] {
    return [...this.kept.values()].map((labels) => {
      const lists = [...labels.values()];
      return [0, 1, 2]
        .flatMap((rank) => lists.flatMap((list) => list[rank] ?? []).sort(lighter))
        .sort((a, b) => Number(b.isRegular) - Number(a.isRegular));
    });
  }

  entries(): LogEntries {
    return { tallies: this.tallies, violations: this.groups().flat() };
  }

  merge({ tallies, violations }: LogEntries): void {
    for (const [key, { held, broken, excused }] of tallies) {
      const tally = this.tally(key);
      tally.held += held;
      tally.broken += broken;
      tally.excused += excused;
    }
    for (const violation of violations) this.add(violation);
  }
}
