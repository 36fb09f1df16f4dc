// Finds by experiment which types of object behave as a collection, and what each of their functions does to it.
import type { FoundLaw } from '../../../program/contract.js';
import { groupBy } from '../../../program/lists.js';
import { upTo } from '../../../relations/models/contents.js';
import { cursorsOf, methodOf, shapeOf } from '../../../relations/models/methods.js';
import { lawsOf, modelsOf, type ReferenceModel } from '../../../relations/models/model.js';
import { objectionTo } from '../../oracles/irregular.js';
import type { Learning } from '../learning.js';
import { withCursors } from './cursors.js';
import { withMeanings } from './fitting.js';
import { framesOf, type Study } from './frames.js';
import { withBounds, withDomains, withStarts, withTies } from './limits.js';
import { withTwins } from './twins.js';
import { validated } from './validation.js';

/** A type with more functions than this has only its first ones fitted. */
const MOST_METHODS = 80;

/** A frame may hold by chance, and fail once the other functions are fitted. Then the next is tried. */
const MOST_FRAMES = 2;
const MOST_TRIES = 2;
const STAGES = [withBounds, withTies, withDomains, withStarts, withCursors, withMeanings, validated, withTwins];

async function modelFor(study: Study): Promise<ReferenceModel | undefined> {
  let left = MOST_FRAMES;
  for await (const frame of framesOf(study)) {
    let model: ReferenceModel | undefined = frame;
    for (const stage of STAGES) model &&= await stage(study, model);
    if (model || --left === 0) return model;
  }
  return undefined;
}

export async function learnModels(learning: Learning): Promise<FoundLaw[]> {
  const { oracles, generator, favourites, settled } = learning;
  const { traits } = oracles;
  const usable = [
    ...generator.catalogue.functions.filter((each) => traits.calls.includes(each) && !objectionTo(each)),
    ...traits.spec.callables.filter(
      ({ operation, params, contract }) =>
        operation.kind !== 'call' &&
        params.length === 0 &&
        contract.yields.some(({ type }) => !traits.spec.initialised.has(type)),
    ),
  ];
  const uses = usable.flatMap((callable) =>
    [...new Set([traits.typeOf(callable), ...callable.contract.yields.map(({ type }) => type)])].flatMap((type) =>
      type === undefined ? [] : [{ type, callable }],
    ),
  );
  const rank = (own: typeof uses): number => Number(own.some(({ callable }) => favourites.includes(callable.name)));
  const laws: FoundLaw[] = [];
  for (const [type, own] of [...groupBy(uses, (each) => each.type)].sort(([, a], [, b]) => rank(b) - rank(a))) {
    if (learning.isOver()) break;
    const cursors = cursorsOf(traits, type);
    const related = new Set(
      [...own, ...uses.filter((each) => cursors.includes(each.type))].map(({ callable }) => callable),
    );
    const methods = [...related].flatMap((callable) => methodOf(traits, type, callable) ?? []).slice(0, MOST_METHODS);
    // A fit may fail by chance. After a few, a later round tries only if experiments have revised how functions are called.
    const question = upTo(MOST_TRIES)
      .map((turn) => `model ${type} ${turn} ${methods.map(shapeOf).join(' ')}`)
      .find((each) => !settled.has(each));
    if (methods.length < 3 || !question || modelsOf(traits).some((each) => each.type === type)) continue;
    settled.add(question);
    const model = await modelFor({ learning, type, methods });
    if (model) laws.push(...lawsOf(model));
  }
  return laws;
}
