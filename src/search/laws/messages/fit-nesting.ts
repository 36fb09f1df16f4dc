// Finds the calls that begin, end and cancel a group of values, and the one with which a reader enters it.
import type { Callable } from '../../../program/api-spec.js';
import { number } from '../../../program/sequence.js';
import { type Nesting, type MessageLaw } from '../../../relations/kinds/write-read.js';
import { plainCallsOn, type Wire } from '../../../relations/messages/wire.js';
import { typeAt } from '../../../relations/streams/flow.js';
import { type MessageCase, MessageTrials, MOST } from './message-trials.js';

export async function findGrouping(
  trials: MessageTrials,
  wire: Wire,
  pairs: MessageLaw['pairs'],
  holder: string,
): Promise<Nesting | undefined> {
  const { traits } = trials;
  const [pair] = pairs;
  const reader = traits.typeOf(traits.spec.get(wire.next ?? pair.get));
  const isFree = (each: Callable): boolean =>
    !traits.isConst(each) && each.name !== wire.close && pairs.every(({ put }) => put !== each.name);
  const takesTag = (each: Callable): boolean =>
    traits.dataflow(each).inputs.length <= 1 &&
    each.contract.roles.every(({ kind }) => kind === 'object' || kind === 'number');
  const begins = traits
    .on(trials.writer)
    .filter((each) => isFree(each) && takesTag(each))
    .slice(0, MOST.mixed);
  const ends = plainCallsOn(traits, trials.writer).filter(isFree).slice(0, MOST.mixed);
  const enters = traits
    .on(holder)
    .filter(
      (each) =>
        each.params.some((_, at) => at !== traits.dataflow(each).subject && typeAt(each, at) === reader) ||
        each.contract.yields.some(({ type }) => type === reader),
    );
  const attempt = (grouping: Nesting, closer: string): MessageCase => {
    const begin = {
      op: grouping.begin,
      args: traits.spec
        .get(grouping.begin)
        .contract.roles.map(({ kind }) => (kind === 'number' ? number(5) : undefined)),
    };
    const inner = [
      begin,
      trials.sample(pair, 0),
      ...(closer === grouping.end ? [trials.sample(pair, 1)] : []),
      { op: closer },
    ];
    return {
      law: { wire, pairs, grouping },
      base: trials.writing(pair, [
        trials.sample(pair, 2),
        ...inner,
        ...(closer === grouping.end ? [] : [trials.sample(pair, 1)]),
      ]),
    };
  };
  const all = enters
    .slice(0, 2)
    .flatMap((enter) =>
      begins.flatMap((begin) =>
        ends.filter((end) => end !== begin).map((end) => ({ begin: begin.name, end: end.name, enter: enter.name })),
      ),
    );
  // A reader can step over a group only if it has a call that moves it on.
  const [grouping] = wire.next === undefined ? [] : await trials.passing(all, (each) => attempt(each, each.end));
  const others = grouping
    ? ends.map(({ name }) => name).filter((name) => name !== grouping.end && name !== grouping.begin)
    : [];
  const [cancel] = grouping ? await trials.passing(others, (name) => attempt({ ...grouping, cancel: name }, name)) : [];
  return grouping && { ...grouping, cancel };
}
