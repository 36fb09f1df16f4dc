// Follows the calls of a history in a model, without running them.
import { keyOf, type Ref } from '../../program/sequence.js';
import {
  atomOf,
  type Bounds,
  bytesOf,
  type Domain,
  hasTie,
  isIn,
  type Layout,
  MOST_ROWS,
  type Operand,
  type Rows,
  upTo,
} from './contents.js';
import type { Upshot, Slot } from './meaning.js';
import { ANY_SITUATION, type Behaviour, type ReferenceModel, type Start } from './model.js';
import { type Given, isPeer, type Request } from './requests.js';

export interface Collection {
  readonly rows: Rows;
  readonly start: Start;
}

/** By the `keyOf` each object. */
export type World = Map<number, Collection>;

/** A cache may count bytes as well as entries, so the texts of a history stay far below the room that it was given. */
const MOST_TEXT = 2000;

export const situationOf = ({ tag, edge }: Upshot): string => (edge === undefined ? tag : `${tag}, ${edge}`);
export const refused = ({ edge }: Upshot): Upshot => ({ tag: 'none', edge, picked: [] });

/** The values that a column of such an object can hold. */
export function domainOf({ columns }: Layout, { universe }: Start, column: number): Domain | undefined {
  const domain = columns[column];
  return column === 0 && domain?.sort === 'number' && universe !== undefined
    ? { ...domain, least: 0n, most: universe - 1n }
    : domain;
}

function boundsOf(layout: Layout, start: Start): Bounds {
  const domain = domainOf(layout, start, 0);
  const { least = 0n, most = 0n } = domain?.sort === 'number' ? domain : {};
  return { capacity: start.capacity, values: layout.columns.at(-1), least, most };
}

/** Undefined if the value is one of which the model knows nothing. */
function operandFor(
  layout: Layout,
  start: Start,
  slot: Slot,
  given: Given | undefined,
  world: World,
): Operand | undefined {
  if (isPeer(given)) {
    const peer = world.get(keyOf(given));
    return peer?.start === start ? peer.rows : undefined;
  }
  const domains =
    start.universe === undefined ? layout.columns : layout.columns.map((_, column) => domainOf(layout, start, column));
  if (typeof slot === 'number') return isIn(domains[slot], given) ? given : undefined;
  if (slot === 'prefix') return given === '' || isIn(domains[0], given) ? given : undefined;
  if (slot !== 'items') return typeof given === 'bigint' && (given >= 0n || slot === 'shift') ? given : undefined;
  const rows = typeof given === 'string' ? bytesOf(given) : given;
  const fits =
    typeof rows === 'object' && rows.every((row) => row.every((atom, column) => isIn(domains[column], atom)));
  return fits ? rows : undefined;
}

function withinCapacity(effect: Upshot, before: Rows, { capacity = MOST_ROWS, overflow }: Start): Upshot | undefined {
  const { rows, picked = [] } = effect;
  if (!rows || rows.length <= capacity) return effect;
  if (!overflow || effect.edge !== undefined || effect.peer) return undefined;
  const edge = `${picked.length > capacity ? 'far too many' : 'too many'} for one that ${overflow}`;
  if (overflow === 'refuses' || (overflow === 'cuts' && before.length === capacity))
    return { tag: 'none', edge, picked: [] };
  return overflow === 'cuts'
    ? { ...effect, edge, rows: rows.slice(0, capacity), picked: picked.slice(0, capacity - rows.length) }
    : { ...effect, edge, rows: rows.slice(-capacity) };
}

/** The arguments of each round of a loop. A text counts the rounds as KEY_FORMAT says. */
function roundsOf({ method, args, repeat }: Request): (readonly Given[])[] {
  if (!repeat) return [args];
  const { counts, limit } = repeat;
  const at = method.ports.slice(0, counts).flatMap(({ inputs }) => inputs).length;
  const counter = (round: number): Given =>
    typeof args[at] === 'string' ? `k${String(round).padStart(4, '0')}` : BigInt(round);
  return upTo(limit).map((round) => (counts === undefined ? args : args.with(at, counter(round))));
}

function isUnmodelled({ layout, keepsTies }: Pick<ReferenceModel, 'layout' | 'keepsTies'>, rows: Rows): boolean {
  if (!keepsTies && hasTie(rows)) return true;
  let bytes = 0;
  if (layout.columns.some(({ sort }) => sort === 'text'))
    for (const row of rows) for (const atom of row) bytes += typeof atom === 'string' ? atom.length : 0;
  return bytes > MOST_TEXT;
}

/** What a call does by a meaning. Undefined if the model cannot tell. */
export function effectOf(
  model: Pick<ReferenceModel, 'layout' | 'keepsTies'>,
  { meaning, binding }: Pick<Behaviour, 'meaning' | 'binding'>,
  request: Request,
  world: World,
): Upshot | undefined {
  const { layout } = model;
  const subject = request.subject && world.get(keyOf(request.subject));
  if (!subject) return undefined;
  const { start } = subject;
  const rounds = roundsOf(request).map((args) =>
    meaning.slots.map((slot, index) => operandFor(layout, start, slot, args[binding[index] ?? -1], world)),
  );
  if (!rounds.every((args): args is Operand[] => args.every((operand) => operand !== undefined))) return undefined;
  const bounds = boundsOf(layout, start);
  let effect: Upshot | undefined;
  if (!request.repeat) effect = meaning.apply(subject.rows, rounds[0] ?? [], bounds);
  else if (meaning.inBulk)
    effect = meaning.inBulk(
      subject.rows,
      rounds.map((args) => args.map(atomOf)),
      bounds,
    );
  else
    for (const args of rounds) {
      effect = meaning.apply(effect?.rows ?? subject.rows, args, bounds);
      if (
        !effect?.rows ||
        effect.peer ||
        effect.edge !== undefined ||
        effect.rows.length > (start.capacity ?? MOST_ROWS)
      )
        return undefined;
    }
  if (!effect || (effect.rows && isUnmodelled(model, effect.rows))) return undefined;
  const isMade = request.method.made !== undefined;
  if (isMade && (!effect.picked || effect.picked.length > (start.capacity ?? MOST_ROWS))) return undefined;
  return withinCapacity(effect, subject.rows, request.repeat ? { ...start, overflow: undefined } : start);
}

/** What a call does, where its behaviour is known in that situation. Nothing is asked of the results of a loop. */
export function expectedOf(
  model: ReferenceModel,
  behaviour: Behaviour,
  request: Request,
  world: World,
): { readonly effect: Upshot; readonly situation: string } | undefined {
  const effect = effectOf(model, behaviour, request, world);
  const situation = effect ? situationOf(effect) : '';
  const convention = behaviour.conventions[situation] ?? behaviour.conventions[ANY_SITUATION];
  if (!effect || (!convention && !request.repeat)) return undefined;
  return { effect: convention?.refuses ? refused(effect) : effect, situation };
}

/** `made` is the object that the call makes, if it makes one. */
export function commit(world: World, { subject, args, method }: Request, effect: Upshot, made: Ref): void {
  const own = subject && world.get(keyOf(subject));
  if (!subject || !own) return;
  const peer = args.find(isPeer);
  if (effect.rows) world.set(keyOf(subject), { start: own.start, rows: effect.rows });
  if (effect.peer && peer) world.set(keyOf(peer), { ...own, rows: effect.peer });
  if (method.made !== undefined) world.set(keyOf(made), { ...own, rows: effect.picked ?? [] });
}
