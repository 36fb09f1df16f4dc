// Follows the calls of a history in a model, without running them.
import { keyInRound } from '../../program/loops.js';
import { keyOf, type Ref, type Step } from '../../program/sequence.js';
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
  type Row,
  type Rows,
  startsAlike,
  upTo,
  wholeOf,
} from './contents.js';
import type { Upshot, Slot } from './meaning.js';
import { ANY_SITUATION, type Behaviour, type Overflow, type ReferenceModel, type Start } from './model.js';
import { type Given, isPeer, madeBy, type Request } from './requests.js';

export interface Collection {
  readonly rows: Rows;
  readonly start: Start;
  /** By `keyOf` each handle that it gave. The row of a stale one is not among the rows. */
  readonly handles?: ReadonlyMap<number, { readonly ref: Ref; readonly row: Row }>;
  readonly isCursor?: boolean;
}

/** By the `keyOf` each object. */
export type World = Map<number, Collection>;

/** A cache may count bytes as well as entries, so the texts of a history stay far below the room that it was given. */
const MOST_TEXT = 2000;

/** How far past the end of a universe a key may be, in a call that is out of range. */
const OUTSIDE = 70n;

export const emptyOf = ({ layout }: ReferenceModel, start: Start): Collection => ({
  rows: [],
  start,
  handles: layout.hasHandles ? new Map() : undefined,
});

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
  return { capacity: start.capacity, universe: start.universe, values: layout.columns.at(-1), least, most };
}

/** The start of an object whose limit was changed. It has the arguments that would make such an object, if any would. */
function withLimit(start: Start, limit: number | undefined): Start {
  const old = start.universe ?? BigInt(start.capacity ?? 0);
  if (limit === undefined || BigInt(limit) === old) return start;
  const at = start.args.indexOf(old);
  const made = at < 0 ? { maker: '' } : { args: start.args.with(at, BigInt(limit)) };
  return { ...start, ...made, ...(start.universe === undefined ? { capacity: limit } : { universe: BigInt(limit) }) };
}

const isAlike = (a: Start, b: Start): boolean =>
  a === b || (a.maker === b.maker && a.maker !== '' && a.args.every((arg, at) => arg === b.args[at]));

/** Undefined if the value is one of which the model knows nothing. */
function operandFor(
  layout: Layout,
  { start, rows: own, handles }: Collection,
  slot: Slot,
  given: Given | undefined,
  world: World,
): Operand | undefined {
  if (slot === 'handle') {
    const held = isPeer(given) ? handles?.get(keyOf(given)) : undefined;
    return held && BigInt(own.indexOf(held.row));
  }
  if (isPeer(given)) {
    const peer = world.get(keyOf(given));
    return peer && (start.universe !== undefined || isAlike(peer.start, start)) ? peer.rows : undefined;
  }
  if (slot === 0 && start.universe !== undefined)
    return typeof given === 'bigint' && given >= 0n && given < start.universe + OUTSIDE ? given : undefined;
  if (typeof slot === 'number') return isIn(layout.columns[slot], given) ? given : undefined;
  const domains = layout.columns.map((_, column) => domainOf(layout, start, column));
  if (slot === 'prefix') return given === '' || isIn(domains[0], given) ? given : undefined;
  if (slot !== 'items') return typeof given === 'bigint' && (given >= 0n || slot === 'shift') ? given : undefined;
  const rows = typeof given === 'string' ? bytesOf(given) : given;
  const fits =
    typeof rows === 'object' && rows.every((row) => row.every((atom, column) => isIn(domains[column], atom)));
  return fits ? rows : undefined;
}

/** The edge does not depend on `instead`, so that a function's own way with too many items can be looked up by it. */
function withinCapacity(effect: Upshot, before: Rows, start: Start, instead?: Overflow): Upshot | undefined {
  const [{ rows, picked = [] }, { capacity = MOST_ROWS }] = [effect, start];
  if (!rows || rows.length <= capacity) return effect;
  if (!start.overflow || effect.edge !== undefined || effect.peer) return undefined;
  const isFull = before.length === capacity;
  const edge = `${picked.length > capacity ? 'far ' : ''}too many for ${isFull ? 'a full ' : ''}one that ${start.overflow}`;
  const overflow = instead ?? start.overflow;
  if (overflow === 'refuses' || (overflow === 'cuts' && isFull)) return { tag: 'none', edge, picked: [] };
  if (overflow === 'drops the first')
    return { ...effect, edge, rows: rows.slice(-capacity), lost: rows.slice(0, -capacity) };
  const kept = picked.slice(0, capacity - rows.length);
  return { ...effect, edge, rows: rows.slice(0, capacity), picked: kept, lost: rows.slice(capacity) };
}

/** Drops the keys that are out of range. Designs differ on those, and on two objects of different sizes. */
function withinUniverse(effect: Upshot, keys: readonly Operand[], universe: bigint, isUneven: boolean): Upshot {
  const end = effect.limit ?? universe;
  const isCut = wholeOf(effect.rows?.at(-1)?.[0] ?? -1n) >= end;
  if (!isCut && !isUneven && keys.every((key) => wholeOf(key) < universe)) return effect;
  const edges = [
    effect.edge,
    isUneven && 'of another size',
    isCut || keys.some((key) => wholeOf(key) > universe) ? 'outside' : keys.includes(universe) && 'at the limit',
  ];
  const rows = isCut ? effect.rows?.filter(([key]) => wholeOf(key) < end) : effect.rows;
  return { ...effect, rows, edge: edges.filter(Boolean).join(' and ') };
}

/** The arguments of each round of a loop. */
function roundsOf({ method, args, repeat }: Request): (readonly Given[])[] {
  if (!repeat) return [args];
  const { counts, limit } = repeat;
  const at = method.ports.slice(0, counts).flatMap(({ inputs }) => inputs).length;
  const counter = (round: number): Given => (typeof args[at] === 'string' ? keyInRound(round) : BigInt(round));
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
  overflow?: Overflow,
): Upshot | undefined {
  const { layout } = model;
  const subject = request.subject && world.get(keyOf(request.subject));
  if (!subject) return undefined;
  const { start } = subject;
  const rounds = roundsOf(request).map((args) =>
    meaning.slots.map((slot, index) => operandFor(layout, subject, slot, args[binding[index] ?? -1], world)),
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
        effect.limit !== undefined ||
        effect.rows.length > (start.capacity ?? MOST_ROWS)
      )
        return undefined;
    }
  if (!effect || (effect.rows && isUnmodelled(model, effect.rows))) return undefined;
  const isMade = request.method.made !== undefined;
  if (isMade && (!effect.picked || effect.picked.length > (start.capacity ?? MOST_ROWS))) return undefined;
  if (start.universe !== undefined) {
    const keys = rounds.at(-1)?.filter((_, index) => meaning.slots[index] === 0) ?? [];
    const isUneven = request.args.some(
      (arg) => isPeer(arg) && world.get(keyOf(arg))?.start.universe !== start.universe,
    );
    effect = withinUniverse(effect, keys, start.universe, isUneven);
    if (request.repeat && effect.edge !== undefined) return undefined;
  }
  const after = withLimit(start, effect.limit);
  return withinCapacity(effect, subject.rows, request.repeat ? { ...after, overflow: undefined } : after, overflow);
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
  const own = convention?.overflow ? effectOf(model, behaviour, request, world, convention.overflow) : effect;
  return own && { effect: convention?.refuses ? refused(effect) : own, situation };
}

/** A handle follows its row through a change. It is forgotten where the model cannot tell what became of that row. */
function handlesAfter(own: Collection, request: Request, effect: Upshot, step: Step): Collection['handles'] {
  const { rows = own.rows, picked: [first] = [], at = -1 } = effect;
  const { method, repeat } = request;
  if (!own.handles || method.inputs.some(({ sort }) => sort === 'peer')) return own.handles && new Map();
  const isGiven = method.handle !== undefined && !repeat && effect.tag === 'new' && effect.picked?.length === 1;
  const handles = new Map(own.handles);
  const [before, after] = [new Set(own.rows), new Set(rows)];
  for (const [key, { ref, row }] of handles) {
    if (!before.has(row) || after.has(row)) continue;
    const changed = rows.length === own.rows.length && row === first ? rows[at] : undefined;
    // Of two equal rows, either may have gone.
    const equals = request.args.some(isPeer) ? [] : rows.filter((each) => startsAlike(each, row, row.length));
    if (changed) handles.set(key, { ref, row: changed });
    else if (rows.length >= own.rows.length || equals.length > 0) handles.delete(key);
    for (const [other, each] of handles) if (equals.includes(each.row)) handles.delete(other);
  }
  const ref = madeBy({ made: method.handle }, step);
  return isGiven && first ? handles.set(keyOf(ref), { ref, row: first }) : handles;
}

export function commit(world: World, request: Request, effect: Upshot, step: Step): void {
  const { subject, args, method } = request;
  const own = subject && world.get(keyOf(subject));
  if (!subject || !own) return;
  const [{ start, isCursor }, peer] = [own, args.find(isPeer)];
  if (effect.rows) {
    const handles = handlesAfter(own, request, effect, step);
    world.set(keyOf(subject), { start: withLimit(start, effect.limit), rows: effect.rows, handles, isCursor });
  }
  if (effect.peer && peer) world.set(keyOf(peer), { start: world.get(keyOf(peer))?.start ?? start, rows: effect.peer });
  if (method.made !== undefined)
    world.set(keyOf(madeBy(method, step)), { start, rows: effect.picked ?? [], isCursor: method.cursor === 'opens' });
}
