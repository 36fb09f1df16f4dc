// A twin is an object that is given the contents of another by the adder alone. Whatever depends only on the contents
// must be the same for both, so a twin is an oracle even for a query whose meaning is not known.
import { keyOf, MAX_STEPS, nextId, type Step } from '../../program/sequence.js';
import type { ApiTraits } from '../traits.js';
import { type Rows, textOf } from './contents.js';
import { methodOf } from './methods.js';
import { behaviourFor, type ReferenceModel, startFor, withSettings } from './model.js';
import { type Given, isPeer, madeBy, RequestWriter } from './requests.js';
import { commit, emptyOf, expectedOf, type World } from './simulate.js';
import { type Call, transcribe } from './transcript.js';

/** The arguments with which the adder adds one row, or any number of bytes, to an object of this size. */
export function adderArgs({ behaviours: [adder] }: ReferenceModel, size: number, rows: Rows): Given[] {
  const args: Given[] = [];
  const ranged = adder.meaning.forRow?.(rows[0] ?? []);
  for (const [index, slot] of adder.meaning.slots.entries()) {
    const at = adder.binding[index] ?? 0;
    const input = adder.method.inputs[at];
    if (ranged) args[at] = ranged[index] ?? 0n;
    else if (slot === 'items')
      args[at] = input?.sort === 'text' && input.isCounted ? textOf(rows) : textOf(rows).replaceAll('\0', 'a');
    else args[at] = typeof slot === 'number' ? (rows[0]?.[slot] ?? 0n) : BigInt(size);
  }
  return withSettings(adder.settings, args);
}

/** The objects after these calls. Undefined if the model cannot tell. */
function worldAfter(model: ReferenceModel, calls: readonly Call[]): World | undefined {
  const world: World = new Map();
  for (const call of calls) {
    const [start, behaviour] = [startFor(model, call), behaviourFor(model, call)];
    const expected = behaviour && expectedOf(model, behaviour, call, world);
    if (start) world.set(keyOf(madeBy(call.method, call.step)), emptyOf(model, start));
    else if (expected) commit(world, call, expected.effect, call.step);
    else if (behaviour?.meaning.changes !== false) return undefined;
  }
  return world;
}

/** The steps, then the making of a twin of the last call's object, and that call on the twin. */
export function withTwin(traits: ApiTraits, model: ReferenceModel, steps: readonly Step[]): Step[] | undefined {
  const calls = transcribe(traits, model.type, steps)?.calls ?? [];
  const last = calls.at(-1);
  const { rows, start } = (last?.subject && worldAfter(model, calls.slice(0, -1))?.get(keyOf(last.subject))) ?? {};
  const maker = start?.maker ? methodOf(traits, model.type, traits.spec.get(start.maker)) : undefined;
  if (!last || !rows || !start || !maker || last.args.some(isPeer) || last.method.cursor) return undefined;
  const parts = model.layout.isBytes ? [rows].filter(({ length }) => length > 0) : rows.map((row) => [row]);
  if (steps.length + parts.length > MAX_STEPS) return undefined;
  const writer = new RequestWriter(traits.spec, nextId(steps));
  const subject = madeBy(maker, writer.write({ method: maker, args: start.args }));
  for (const [size, part] of parts.entries())
    writer.write({ method: model.behaviours[0].method, subject, args: adderArgs(model, size, part) });
  writer.write({ method: last.method, subject, args: last.args });
  return [...steps, ...writer.steps];
}
