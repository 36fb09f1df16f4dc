import { withCleanup } from '../program/lifetimes.js';
import { edgeOf, hasBit } from '../program/observation.js';
import type { Step } from '../program/sequence.js';
import type { Indictment } from './assess.js';
import { breach, type Court } from './reduce.js';

/** Two calls that break the same kind of rule, and run this much of the same code, are taken to share a helper. */
const SAME_CODE = 0.4;
const SALTS = [0, 1, 2, 3];
const KINDS: readonly Indictment['kind'][] = ['crash', 'hang', 'contract', 'relation', 'leak'];
/** The fewer calls a relation joins, the more plainly it names the culprit. */
const breadth = ({ rule }: Indictment): number => rule?.members.length ?? 0;

/** An order that no seed changes, so that a group is always named after the same member. */
export const byRank = (a: Indictment, b: Indictment): number =>
  KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
  breadth(a) - breadth(b) ||
  (a.family < b.family ? -1 : a.family > b.family ? 1 : a.key.length - b.key.length);

/** Whether the rule or promise of a charge is broken somewhere in these steps. */
export async function isBrokenIn(
  court: Court,
  { rule, key, kind }: Indictment,
  steps: readonly Step[],
): Promise<boolean> {
  const { docket } = court;
  if (rule) {
    const bases = steps
      .filter(({ op }) => op === rule.members[0])
      .flatMap(({ id }) => SALTS.map((salt) => ({ steps, anchor: id, salt })));
    return (await Promise.all(bases.map((base) => breach(court, rule, base)))).some(Boolean);
  }
  if (kind !== 'contract' || !steps.some(({ op }) => docket.promiseKeys(op).includes(key))) return false;
  const { verdicts } = await court.trace(withCleanup(docket.fair, steps));
  return verdicts.some(({ at, of, broken }) => {
    const index = docket.promiseKeys(steps[at]?.op ?? '').indexOf(key);
    return of === 'promises' && index >= 0 && hasBit(broken, index);
  });
}

/** How much of the library's code the two calls that are blamed have in common, apart from what ran before them. */
async function overlap(court: Court, ...charges: readonly Indictment[]): Promise<number> {
  const edgesOf = async (steps: readonly Step[]): Promise<number[]> =>
    (await court.trace({ steps, cleanup: [] })).features.map(edgeOf);
  const own = async ({ exhibit: { sequence, focus } }: Indictment): Promise<number[]> => {
    const at = sequence.steps.findIndex(({ id }) => id === focus.id);
    const [before, after] = await Promise.all([
      edgesOf(sequence.steps.slice(0, at)),
      edgesOf(sequence.steps.slice(0, at + 1)),
    ]);
    return after.filter((edge) => !before.includes(edge));
  };
  const [first = [], second = []] = await Promise.all(charges.map(own));
  return first.filter((edge) => second.includes(edge)).length / Math.max(1, Math.min(first.length, second.length));
}

async function shareCause(court: Court, a: Indictment, b: Indictment): Promise<boolean> {
  if (a.family === b.family) return true;
  if (![a, b].every(({ kind }) => kind === 'contract' || kind === 'relation')) return false;
  const isSameLook =
    a.rule?.relation === b.rule?.relation &&
    a.functions.length > 1 &&
    a.functions[1] === b.functions[1] &&
    a.rule?.relation !== 'success-has-effect';
  if (a.functions[0] === b.functions[0] || isSameLook) return true;
  if (a.family.split('(')[0] === b.family.split('(')[0] && (await overlap(court, a, b)) >= SAME_CODE) return true;
  return (await isBrokenIn(court, a, b.exhibit.sequence.steps)) || isBrokenIn(court, b, a.exhibit.sequence.steps);
}

/**
 * One fault breaks many rules. Two charges go together if they start from the same function, or if the witness of one
 * also breaks the other. Each group has its foremost member first.
 */
export async function groupByCause(court: Court, charges: readonly Indictment[]): Promise<Indictment[][]> {
  let groups: Indictment[][] = [];
  for (const charge of charges.toSorted(byRank)) {
    const answers = await Promise.all(
      groups.map(async (group) =>
        (await Promise.all(group.map((other) => shareCause(court, other, charge)))).includes(true),
      ),
    );
    const joined = groups.filter((_, index) => answers[index]);
    groups = [...groups.filter((group) => !joined.includes(group)), [...joined.flat(), charge].sort(byRank)];
  }
  return groups;
}
