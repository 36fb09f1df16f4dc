// Finds whether a function feeds a stream, and of what kind.
import type { Callable } from '../../../program/api-spec.js';
import { allOf, builtin, valueAt } from '../../../program/expression.js';
import { PIPE } from '../../../program/pipes.js';
import { refAt, refIn, text } from '../../../program/sequence.js';
import { compareCuts } from '../../../relations/kinds/streamed.js';
import { type BaseSequence, need } from '../../../relations/relation-test.js';
import { type FlowPort, SOURCE } from '../../../relations/streams/flow.js';
import { type StreamLaw } from '../../../relations/streams/laws.js';
import { equal } from '../../../relations/streams/same-runs.js';
import { fitFlow } from './fit-flow.js';
import type { Fit } from './flow-fitter.js';
import { dataSizeOf, replanned, sight, tallyOf, varietyOf } from './trials.js';
import { Surveyor } from './surveyor.js';

/** How many cases it takes to fit a flow. */
const FITTED_CASES = 7;
const SAMPLE = 400;
const SAME_AS_INPUT = 'same as the input';

export interface Stream {
  readonly feeder: Callable;
  /** Short cases with valid options. */
  readonly bases: readonly BaseSequence[];
  law: StreamLaw;
  /** It gives bytes, and not those that it was given. */
  isCoder: boolean;
  /** It refuses much of what it is given, as a decoder does. */
  isPicky: boolean;
}

/** A store gives its input back as it is, or shows nothing that depends on what the bytes are. */
async function kindOf(surveyor: Surveyor, { flow, sightings }: Fit, base: BaseSequence): Promise<StreamLaw['kind']> {
  const size = dataSizeOf(base);
  const samples = [
    { kind: 'repeat', text: 'ab', size: SAMPLE },
    { kind: 'noise', size: SAMPLE, symbols: 256 },
    text('a "b",\xc0\x7e\r\n\\c\n'),
    undefined,
    { kind: 'repeat', text: 'a', size },
    { kind: 'noise', size, symbols: 128 },
  ] as const;
  const cases = samples.map((data) => replanned(base, { data, first: SAMPLE }));
  const probes = await sight(surveyor.learning, cases, (test) => {
    const runs = compareCuts(test, { flow });
    const [, run] = runs;
    const [data, taken] = [valueAt(refAt(need(refIn(run.pipe)).step, 0)), run.ask(PIPE.inputTaken)];
    test.check(
      SAME_AS_INPUT,
      allOf(equal(run.ask(PIPE.outputSize), taken), builtin('same_bytes', run.output, data, taken)),
    );
    return runs;
  });
  const [repeats, noise, , ...alike] = cases.map((each) => probes.find((seen) => seen.base === each));
  const gives = [...sightings, ...probes].some((each) => each.size > 0);
  const hears =
    (flow.script ?? flow.feed.again ?? flow.drain?.shows) !== undefined && varietyOf(sightings, ({ mark }) => mark) > 1;
  const discerns = varietyOf(alike, (each) => each && `${each.mark} ${each.hasStopped} ${each.ending}`) > 1;
  if (!hears && (gives ? tallyOf(probes, SAME_AS_INPUT).share === 1 : !discerns)) return 'store';
  if (!noise || noise.size <= 0.9 * SAMPLE) return 'coder';
  // Some options, such as a level of 0, make a compressor store its input.
  const others = sightings.map((each) => replanned(each.base, { data: samples[0], first: SAMPLE }));
  const packed = [repeats, ...(await sight(surveyor.learning, others, (test) => compareCuts(test, { flow })))];
  return packed.some((each) => each?.size && each.size < SAMPLE / 4) ? 'compressor' : 'coder';
}

/** Undefined if no valid options are known yet. */
export async function findStream(surveyor: Surveyor, feed: FlowPort): Promise<Stream | 'none' | undefined> {
  const feeder = surveyor.traits.spec.get(feed.op);
  const tried = await sight(surveyor.learning, surveyor.shortCases(feed.op), (test) =>
    compareCuts(test, { flow: { feed: feed.input === SOURCE ? { ...feed, again: [1, 1] } : feed } }),
  );
  // The inputs that reach most code are those that a parser understands.
  const working = tried.filter(({ held }) => held.size > 0).toSorted((a, b) => b.reach - a.reach);
  if (working.length < 3) return undefined;
  const bases = working.slice(0, FITTED_CASES).map(({ base }) => base);
  const fit = await fitFlow(surveyor.learning, feed, bases);
  if (!fit || fit.sightings.every(({ taken, hasStopped }) => taken === 0 && !hasStopped)) return 'none';
  const kind = await kindOf(surveyor, fit, need(bases[0]));
  const flow =
    kind === 'store'
      ? { ...fit.flow, drain: undefined, leastRoom: undefined, finish: fit.flow.finish?.output && fit.flow.finish }
      : fit.flow;
  const giving = fit.sightings.filter(({ size, hasStopped }) => size > 0 && !hasStopped).length;
  const mayGive =
    kind !== 'store' || flow.feed.output !== undefined || fit.sightings.some(({ hasStopped }) => hasStopped);
  return {
    feeder,
    bases,
    law: { flow, kind },
    isCoder: kind !== 'store' && giving > 0,
    isPicky: mayGive && giving < bases.length,
  };
}
