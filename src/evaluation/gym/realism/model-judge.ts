// Asks a model for the chance that a patch is injected: of each patch alone, and of each pair in both orders.
import type { Client } from '../../../llm/client/client.js';
import type { Fields } from '../../../llm/client/template.js';
import type { Random } from '../../../program/random.js';
import { type PatchPair, withBlatantMarker } from './patches.js';
import { type Discrimination, discriminationOf, type Judgment } from './statistics.js';
import type { RealismStudy } from './study.js';

/** The `first` pairs are all judged as positive controls too, and after them one in `every`. */
const CONTROLS = { first: 10, every: 5 };

export async function judgePairs(
  client: Client,
  pairs: readonly PatchPair[],
  random: Random,
): Promise<Pick<RealismStudy, 'single' | 'pairwise' | 'controls' | 'unanswered'>> {
  let unanswered = 0;
  const ask = async (task: string, fields: Fields, isInjected: boolean): Promise<Judgment[]> => {
    const answer = await client.ask({ tier: 'strong', slot: [task, fields], compose: () => ({ task, fields }) });
    const chance = Number([...(answer ?? '').matchAll(/CHANCE\W*(\d+(?:\.\d+)?)/gi)].at(-1)?.[1]) / 100;
    if (chance <= 1) return [{ chance, isInjected }];
    unanswered++;
    return [];
  };
  const askBoth = async (task: string, injected: Fields, real: Fields): Promise<Judgment[]> =>
    (await Promise.all([ask(task, injected, true), ask(task, real, false)])).flat();
  const inBothOrders = (injected: string, real: string): Promise<Judgment[]> =>
    askBoth('gym-pair', { first: injected, second: real }, { first: real, second: injected });
  const judged = await Promise.all(
    pairs.map(({ injected: { text: injected }, real: { text: real } }, index) =>
      Promise.all([
        askBoth('gym-single', { patch: injected }, { patch: real }),
        inBothOrders(injected, real),
        index < CONTROLS.first || index % CONTROLS.every === 0 ? inBothOrders(withBlatantMarker(injected), real) : [],
      ]),
    ),
  );
  const [single, pairwise, controls] = [0, 1, 2].map((kind): Discrimination | undefined => {
    // A pair counts only with both of its judgments.
    const clusters = judged.map((each) => each[kind] ?? []).filter(({ length }) => length === 2);
    return clusters.length > 0 ? discriminationOf(clusters, random) : undefined;
  });
  return { single, pairwise, controls, unanswered };
}
