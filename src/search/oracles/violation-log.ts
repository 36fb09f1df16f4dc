// How often each postcondition and rule has held or been broken, with the lightest sequences that broke it.
import { firstOfEach } from '../../program/lists.js';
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
  /**
   * The key of a rule or a postcondition, or else the function in which the run ended or differed. That of a leak
   * is the function that allocated what was left.
   */
  readonly key: string;
  /** Tells apart the ways in which one key is broken. That of a crash is the `faultLabel`. */
  readonly label: string;
  /** See irregular.ts. */
  readonly isRegular: boolean;
}

/** The log as plain data. */
export interface LogEntries {
  readonly tallies: ReadonlyMap<string, OracleTally>;
  readonly violations: readonly Violation[];
}

/** The key of the tally that says how often a function crashed with this label. */
export const siteKey = ({ key, label }: Pick<Violation, 'key' | 'label'>): string => `${key} ${label}`;

/**
 * How many violations are kept for one label, and how many labels for one key. Regular and irregular ones are counted
 * apart, so that misuse cannot crowd out valid use. Each site of a crash may be a bug of its own.
 */
const MOST_KEPT = { crash: { alike: 4, labels: 48 }, other: { alike: 3, labels: 6 } };
const weight = ({ steps }: Violation): number => weightOf({ steps, cleanup: [] });
export const lighter = (a: Violation, b: Violation): number =>
  Number(b.isRegular) - Number(a.isRegular) || weight(a) - weight(b);

/** How a crash was come by: the call before it, and which of its arguments were null. */
function routeOf({ kind, steps, anchor }: Violation): string {
  if (kind !== 'crash') return '';
  const nulls = steps.find(({ id }) => id === anchor)?.args.map((arg) => Number(arg.kind === 'null'));
  return `${steps.findLast(({ id }) => id !== anchor)?.op} ${nulls?.join('')}`;
}

/** The lightest of each route, then the others. Two of one route and one weight are taken to be the same. */
function byVariety(violations: readonly Violation[]): Violation[] {
  const distinct = firstOfEach(violations.toSorted(lighter), (each) => `${routeOf(each)} ${weight(each)}`);
  return [...new Set([...firstOfEach(distinct, routeOf), ...distinct])];
}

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
    const { kind, isRegular } = violation;
    const most = MOST_KEPT[kind === 'crash' ? 'crash' : 'other'];
    const label = isRegular ? `+${violation.label}` : `-${kind === 'crash' ? violation.label : ''}`;
    this.kept.set(key, labels);
    const isFull = (): boolean => [...labels.keys()].filter((each) => each[0] === label[0]).length >= most.labels;
    if (labels.has(label) || !isFull())
      labels.set(label, byVariety([...(labels.get(label) ?? []), violation]).slice(0, most.alike));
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
      return Array.from({ length: MOST_KEPT.crash.alike }, (_, rank) => rank)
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
