// Finds the queries that no meaning explains, but that depend on nothing except the contents and their arguments.
import { upTo } from '../../../relations/models/contents.js';
import { hasSubject, isReadOnly, type PlainFunction } from '../../../relations/models/methods.js';
import type { Behaviour, ReferenceModel } from '../../../relations/models/model.js';
import { answersOf } from '../../../relations/models/transcript.js';
import { withTwin } from '../../../relations/models/twin.js';
import { AS_ON_TWIN, isKeeping } from '../../../relations/models/vocabulary.js';
import { historyFor } from './attack.js';
import type { Study } from './frames.js';
import { formsOf } from './guesses.js';
import { comparingsIn, runAll } from './trials.js';

const MOST_QUERIES = 8;
const HISTORIES = 50;
const LEAST = { compared: 20, answers: 5, share: 0.92 };

/** A lone number that no meaning explains is most often about storage, as a capacity or a height is. */
const isOfContents = ({ inputs, outputs }: PlainFunction): boolean =>
  inputs.every(({ sort }) => sort === 'number' || sort === 'text') &&
  (inputs.length > 0 ? outputs.length > 0 : outputs.some(({ kind }) => kind === 'text' || kind === 'buffer'));

async function agreesWithTwins({ learning, type }: Study, model: ReferenceModel, query: Behaviour): Promise<boolean> {
  const [{ traits }, { random, hints }] = [learning.oracles, learning.generator];
  const runs = upTo(HISTORIES).flatMap(() => {
    const steps = historyFor(traits, model, query, random, hints.numbers);
    const whole = withTwin(traits, model, steps.slice(0, steps.findLastIndex(({ op }) => op === query.name) + 1));
    return whole ? [{ steps: whole }] : [];
  });
  const compared = (await runAll(learning, type, runs)).flatMap((specimen) => {
    const all = comparingsIn(model, specimen);
    const last = all.at(-1);
    // One that may change its object must also leave every other answer right.
    const holds = all.every(
      ({ behaviour, mismatch }) => !mismatch || (behaviour !== query && isReadOnly(query.method)),
    );
    return last?.behaviour === query ? [{ holds, answers: String(answersOf(last.call, specimen.trace)) }] : [];
  });
  const held = compared.filter(({ holds }) => holds);
  return (
    held.length >= Math.max(LEAST.compared, LEAST.share * compared.length) &&
    new Set(held.map(({ answers }) => answers)).size >= LEAST.answers
  );
}

export async function withTwins(study: Study, initial: ReferenceModel): Promise<ReferenceModel> {
  const { traits } = study.learning.oracles;
  const open = study.methods
    .filter((method) => hasSubject(method) && method.made === undefined && isOfContents(method))
    .filter(({ callable }) => !traits.isUnspecified(callable))
    .sort((a, b) => Number(traits.isQuery(b.callable)) - Number(traits.isQuery(a.callable)))
    .filter((method) => !initial.behaviours.some((each) => each.method === method && !isKeeping(each.meaning)));
  let model = initial;
  for (const form of open.slice(0, MOST_QUERIES).flatMap((method) => formsOf(method).slice(0, 1))) {
    const conventions = { done: { sources: [] } };
    const query = { ...form, name: form.method.callable.name, meaning: AS_ON_TWIN, binding: [], conventions };
    const [adder, ...others] = model.behaviours;
    const wider: ReferenceModel = {
      ...model,
      behaviours: [adder, ...others.filter(({ method }) => method !== form.method), query],
    };
    if (await agreesWithTwins(study, wider, query)) model = wider;
  }
  return model;
}
