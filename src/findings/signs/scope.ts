// How much of a rule a failure takes away. A law that lacks a premise fails wherever one option, one sort of value or
// one call is present. A bug mostly needs values or sizes to meet, and has close neighbours that hold.
import { pointee } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { divergence } from '../../program/divergence.js';
import { withCleanup } from '../../program/lifetimes.js';
import { filterAll, groupBy, holdsForAny, sumOf } from '../../program/lists.js';
import { type Arg, isBytes, lengthOf, type Step } from '../../program/sequence.js';
import { MODEL } from '../../relations/models/model.js';
import type { Rule } from '../../relations/relation.js';
import type { ApiTraits } from '../../relations/traits.js';
import { type ChangedArg, type Neighbour, type Neighbourhood, type TestedBase, withChange } from '../neighbours.js';
import type { TriageContext } from '../reduce.js';
import { type Sign, type SignName, type Signs, sign } from '../weigh.js';

/** What a law lacks mostly shows in a small case. A failure that needs so many calls or items is past what trials saw. */
export const LARGE = { calls: 8, items: 16 };
/** Shrinking leaves a larger number only where a small one will not do. */
const LARGEST_PLAIN = 16;
/** These say that failures are rare, which only shows how seldom the search drew what every failure has. */
const OF_RARITY: readonly SignName[] = ['mostly-held', 'sliver', 'hard-cases', 'exact-elsewhere'];

/** Libraries often give a meaning of its own to each of these sorts of value. */
function sortOf(arg: Arg | undefined): string {
  if (arg?.kind === 'constant') return arg.names.join(' | ');
  if (arg?.kind === 'number') return arg.value === 0 ? '0' : arg.value < 0 ? 'negative' : 'positive';
  if (arg?.kind === 'text' && /^-\d+$/.test(arg.text)) return 'negative';
  return lengthOf(arg) === 0 ? 'empty' : 'not empty';
}

function isPlain(arg: Arg): boolean {
  if (arg.kind === 'number') return Number.isInteger(arg.value) && Math.abs(arg.value) <= LARGEST_PLAIN;
  if (arg.kind === 'text') return /^(\w{0,8}|-\d)$/.test(arg.text);
  return arg.kind === 'array' ? arg.items.length <= 2 && arg.items.every(isPlain) : !isBytes(arg);
}

const changesIn = (neighbours: readonly Neighbour[]): ChangedArg[] => neighbours.flatMap(({ change }) => change ?? []);
const isOfOwnSort = ({ step, index, to }: ChangedArg): boolean => sortOf(to) === sortOf(step.args[index]);
const nameOf = (spec: ApiSpec, { step, index }: ChangedArg): string =>
  `${spec.get(step.op).params[index]?.name || `argument ${index + 1}`} of ${step.op}`;

/** The calls that do more than make a value. */
function actionsIn(traits: ApiTraits, steps: readonly Step[]): Step[] {
  return steps.filter(({ op }) => {
    const callable = traits.spec.get(op);
    const makes = traits.dataflow(callable).outputs.some(({ kind }) => kind === 'object');
    return callable.operation.kind === 'call' && callable.contract.yields.length === 0 && !makes;
  });
}

/** It fails for all values but those of another sort in one argument, and needs at most one call besides its own. */
function wholeSortSign(traits: ApiTraits, rule: Rule, { own, neighbours }: Neighbourhood): Sign | undefined {
  const { steps } = own.base;
  const passing = neighbours.filter(({ holds }) => holds);
  if (passing.some(({ change }) => !change || isOfOwnSort(change))) return undefined;
  const failing = changesIn(neighbours.filter(({ holds }) => !holds));
  const isFree = (step: Step, index: number): boolean =>
    failing.some((each) => each.step === step && each.index === index);
  const { spec } = traits;
  const needsOddValue = steps.some(
    (step) =>
      step.repeat ??
      step.args.some(
        (arg, index) =>
          !isPlain(arg) && spec.get(step.op).contract.roles[index]?.kind !== 'length' && !isFree(step, index),
      ),
  );
  // That a rule holds of nothing, such as a zero or an empty text, is no condition of its failure.
  const conditions = changesIn(passing).filter(
    ({ step, index }) => !['positive', 'not empty'].includes(sortOf(step.args[index])),
  );
  const [condition, ...more] = [...groupBy(conditions, ({ step, index }) => `${step.id} ${index}`).values()];
  const others = actionsIn(traits, steps.slice(0, -1)).filter(({ id }) => id !== own.base.anchor);
  if (needsOddValue || more.length > 0 || others.length > 1) return undefined;
  const isExact = rule.relation === 'exact-result';
  if (condition) {
    const [{ step, index }] = condition;
    // A formula is judged only for the signs that trials or docs bear out. In a text, a minus need not be a sign.
    if (isExact && step.args[index]?.kind !== 'text') return undefined;
    const when = `${nameOf(spec, condition[0])} is ${sortOf(step.args[index])}`;
    return sign('whole-sort', `it fails whenever ${when}, which may be a special case`);
  }
  // These were fitted on just such small cases, so the state that this one reaches is a rare one.
  if (isExact || rule.relation === MODEL) return undefined;
  return sign('whole-sort', `it fails for any values${others[0] ? ` once ${others[0].op} is called` : ''}`);
}

/** A writer has an option that its reader is not told, and the rule holds only where that option does nothing. */
async function unsharedOptionSign(
  context: TriageContext,
  { members }: Rule,
  { own, neighbours }: Neighbourhood,
): Promise<Sign | undefined> {
  const { intended: spec, traits } = context.oracles;
  const [writer, reader] = members.map((name) => traits.dataflow(spec.get(name)));
  if (!reader || !writer?.outputs.some(({ kind }) => kind === 'bytes')) return undefined;
  const told = [...reader.inputs, ...reader.outputs].flatMap(({ kind, type }) =>
    kind === 'number' ? (pointee(type) ?? type).spelling : [],
  );
  const isUnshared = ({ step, index }: ChangedArg): boolean => {
    const { contract, params } = spec.get(step.op);
    const [role, type] = [contract.roles[index], params[index]?.type.spelling ?? ''];
    const isOption =
      role?.kind === 'number' && (role.style === 'character' || role.style === 'truth' || role.constants.length > 0);
    return step.id === own.base.anchor && isOption && !told.includes(type);
  };
  const hasEffect = async (off: ChangedArg, { base }: TestedBase): Promise<boolean> => {
    const sequence = withCleanup(spec, base.steps);
    const traces = await Promise.all([
      context.trace(sequence),
      context.trace(withCleanup(spec, withChange(spec, base, off).steps)),
    ]);
    return divergence(spec, sequence, ...traces) !== undefined;
  };
  const passing = neighbours.filter(({ holds }) => holds);
  const [idle] = await filterAll(changesIn(passing).filter(isUnshared), async (off) => {
    const others = passing.filter(({ change }) => change?.step !== off.step || change.index !== off.index);
    return (await hasEffect(off, own)) && !(await holdsForAny(others, (each) => hasEffect(off, each)));
  });
  return (
    idle &&
    sign('unshared-option', `it holds only where ${nameOf(spec, idle)} has no effect, which ${members[1]} is not told`)
  );
}

/** Only for a law that more than trials speak for: any other may be a likeness that ends at a limit. */
function scaleSign(
  traits: ApiTraits,
  { relation, support }: Rule,
  { own, neighbours }: Neighbourhood,
): Sign | undefined {
  if (relation !== MODEL && support.hint === undefined) return undefined;
  const calls = callsIn(actionsIn(traits, own.base.steps));
  if (calls >= LARGE.calls) return sign('long-history', `it takes ${calls} calls, and holds for fewer`);
  const cut = changesIn(neighbours.filter(({ holds }) => holds)).find(({ step, index, to }) => {
    const [before = 0, after = 0] = [lengthOf(step.args[index]), lengthOf(to)];
    return before >= LARGE.items && after === before >> 1;
  });
  return (
    cut &&
    sign(
      'large-input',
      `it takes a length of ${lengthOf(cut.step.args[cut.index])} for ${nameOf(traits.spec, cut)}, and holds for half of that`,
    )
  );
}

export const callsIn = (steps: readonly Step[]): number => sumOf(steps, ({ repeat }) => repeat?.limit ?? 1);

/** The signs of a broken rule, with what its neighbours add to them or take from them. */
export async function withScope(
  context: TriageContext,
  rule: Rule,
  around: Neighbourhood | undefined,
  signs: Signs,
): Promise<Signs> {
  // The doubt of a rule already stands for a premise that it may lack.
  if (!around || rule.support.basis === 'declared' || rule.support.doubt) return signs;
  const { traits } = context.oracles;
  const premise = (await unsharedOptionSign(context, rule, around)) ?? wholeSortSign(traits, rule, around);
  if (!premise) return [...signs, scaleSign(traits, rule, around)];
  return [...signs.filter((each) => each && !OF_RARITY.includes(each.name)), premise];
}
