import fc from 'fast-check';
import { expect, test } from 'vitest';
import { edgeOf } from '../../../src/program/observation.js';
import { Corpus, candidateFrom } from '../../../src/search/corpus.js';
import { ViolationLog } from '../../../src/search/oracles/violation-log.js';
import { SearchState } from '../../../src/search/state.js';
import { noYields } from '../../../src/search/strategies.js';
import { recorded } from '../../support/recorded.js';

const { spec, runs } = recorded('pantry');
const candidates = runs.map(({ sequence, trace }) => candidateFrom(sequence, trace));
const featuresOf = (entries) => new Set(entries.flatMap(({ features }) => [...features]));

test('in whatever order they come, the corpus keeps every feature, and wants no sequence twice', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(candidates, { minLength: 1 }), (some) => {
      const corpus = new Corpus();
      for (const each of some) corpus.add(each);
      const { known, weights } = corpus.snapshot();
      expect(featuresOf(corpus.entries)).toEqual(featuresOf(some));
      expect([...featuresOf(some)].every((feature) => known[edgeOf(feature)] & (1 << (feature & 7)))).toBe(true);
      expect(weights.every((weight) => weight > 0)).toBe(true);
      expect(some.some((each) => corpus.wants(each))).toBe(false);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('a sequence that new contracts rule out leaves the corpus, and is not merged from a slice that began before', () => {
  const state = new SearchState(spec, { seed: 1, mix: 0.3, ngram: 3, testsRelations: true });
  const logEntries = new ViolationLog().entries();
  const result = { run: 500, candidates, grams: [], endings: new Map(), logEntries, yields: noYields() };
  const hasCall = () =>
    state.corpus.entries.some(({ sequence }) => sequence.steps.some(({ op }) => op === 'pantry_store'));
  state.merge(result);
  expect(hasCall()).toBe(true);
  state.adopt(spec.with({ pantry_store: { ...spec.get('pantry_store').contract, unusable: 'it hangs' } }));
  expect(hasCall()).toBe(false);
  state.merge(result);
  expect([hasCall(), state.run, state.corpus.entries.length > 0]).toEqual([false, 1000, true]);
});

test('on a small library, relations get most of a slice soon after coverage stops growing', () => {
  const state = new SearchState(spec, { seed: 1, mix: 0.3, ngram: 3, testsRelations: true });
  const logEntries = new ViolationLog().entries();
  const shares = Array.from({ length: 7 }, (_, index) => {
    state.merge({ run: 500, candidates, grams: [], endings: new Map(), logEntries, yields: noYields() });
    return state.slice(index, 500).relationShare;
  });
  expect(shares[0]).toBeLessThan(0.2);
  expect(shares.at(-1)).toBeGreaterThan(0.8);
});

test('the log keeps the three lightest violations of a key, and ranks an irregular one after them', () => {
  const log = new ViolationLog();
  const hang = (length, isRegular) => ({
    ...{ kind: 'hang', key: 'f', label: 'g', isRegular },
    steps: Array.from({ length }, (_, id) => ({ id, op: 'f', args: [] })),
  });
  log.add(hang(1, false));
  for (const length of [6, 3, 5, 3, 2]) log.add(hang(length, true));
  expect(log.groups().map((group) => group.map(({ steps }) => steps.length))).toEqual([[2, 3, 5, 1]]);
  log.discard(({ isRegular }) => isRegular);
  expect(log.groups()).toEqual([[hang(1, false)]]);
});
