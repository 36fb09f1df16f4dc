// How a test gets to a method: which of the API's functions are the method, and which lead to it.
import type { Api, ApiFunction, CType } from '../../program/api.js';
import { isSource } from '../../program/language.js';
import { named } from '../../program/lexicon.js';
import { groupBy } from '../../program/lists.js';
import { type Method, placeOf } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';

const LONGEST_CHAIN = 12;
/** Callers are followed further out until a method has this many ways in. */
const ENOUGH_ENTRIES = 6;
/** For so many steps from the entries, a type brings all that takes it. Further out it brings only what makes it. */
const WHOLE_LAYERS = 2;
/** Below this size, an API costs little to keep whole. */
const SMALL_API = 60;

const hasName = ({ name }: ApiFunction, { ownName }: Method): boolean =>
  name.includes(ownName) || ownName.startsWith('operator ');

export class EntryPoints {
  private readonly byPlace: ReadonlyMap<string, readonly ApiFunction[]>;

  constructor(
    private readonly api: Api,
    private readonly index: SourceIndex,
    private readonly spellingOf: (path: string) => string | undefined,
  ) {
    this.byPlace = groupBy(api.functions, placeOf);
  }

  /** The names under which a test calls it: several where it has defaults or is a template. A destructor has its class's constructors. */
  namesOf(method: Method): string[] {
    if (method.form === 'destructor')
      return this.api.functions.flatMap(({ name, form, owner }) =>
        form === 'constructor' && owner === method.owner?.name ? name : [],
      );
    const there = [method.declared, method].flatMap((place) => this.byPlace.get(placeOf(place)) ?? []);
    return [...new Set(there.filter((each) => hasName(each, method)).map(({ name }) => name))];
  }

  /** The functions through which a test gets to it: itself, and then its callers, the nearest first. */
  to(method: Method): string[] {
    const found: string[] = [];
    for (const ring of this.index.ringsAround([method], LONGEST_CHAIN))
      if (found.length < ENOUGH_ENTRIES) found.push(...ring.flatMap((each) => this.namesOf(each)));
    return [...new Set(found)];
  }

  /** The functions that are held to account for it: its own names, or else those of its callers. */
  standingFor(method: Method): string[] {
    const own = this.namesOf(method);
    return own.length > 0 ? own : this.to(method);
  }

  /** Why the API leaves it out, if it does. */
  whyLeftOut({ declared }: Method): string | undefined {
    const unread = this.api.unread?.find(({ header }) => header === this.spellingOf(declared.file));
    if (unread && isSource(unread.header) && /redefinition|conflicting/.test(unread.error))
      return `${declared.file} clashes with another program's file, so it needs a run of its own: --focus ${declared.file}`;
    if (unread) return `a test cannot include ${unread.header}: ${unread.error}`;
    return this.api.leftOut.find((each) => placeOf(each) === placeOf(declared))?.reason;
  }
}

function objectIn(type: CType): string[] {
  if (type.kind === 'record') return [type.name];
  if (type.kind !== 'pointer') return [];
  return type.to.kind === 'void' ? type.typedefs.slice(0, 1) : objectIn(type.to);
}

const takenBy = ({ params }: ApiFunction): string[] => params.flatMap(({ type }) => objectIn(type));
const givenBy = ({ result, params }: ApiFunction): string[] =>
  [
    result,
    ...params.map(({ type }) => type).filter((type) => type.kind === 'pointer' && type.to.kind === 'pointer'),
  ].flatMap(objectIn);

/** The part of an API that a search for `entries` can use: they, and what makes, fills, shows and releases their objects. */
export function apiAround(api: Api, entries: readonly string[]): Api {
  if (api.functions.length <= SMALL_API) return api;
  const classes = new Map(api.cpp?.classes.map((each) => [each.name, each]));
  const isOwn = (type: string): boolean => !type.startsWith('std::') && type !== 'FILE';
  const all = [...api.functions, ...(api.cpp?.helpers ?? [])];
  const kept = new Set(all.filter(({ name }) => entries.includes(name)));
  const types = new Set<string>();
  for (let layer = 0, size = -1; size < kept.size; layer++) {
    size = kept.size;
    const needed = new Set([...kept].flatMap(takenBy));
    for (const type of [...needed, ...[...kept].flatMap(givenBy)])
      for (const each of [type, ...(classes.get(type)?.bases ?? [])]) types.add(each);
    const makesOne = (each: ApiFunction): boolean =>
      givenBy(each).some(
        (type) =>
          (isOwn(type) || each.file === '') &&
          [type, ...(classes.get(type)?.bases ?? [])].some((name) => needed.has(name)),
      );
    // C has no destructors of its own, so there a type always brings all that takes it alone.
    const servesOne = (each: ApiFunction): boolean =>
      each.file === '' || (!api.cpp && each.params.length === 1)
        ? takenBy(each)
            .slice(0, 1)
            .some((type) => types.has(type))
        : layer < WHOLE_LAYERS &&
          takenBy(each)
            .slice(0, each.form === 'method' ? 1 : 2)
            .some((type) => isOwn(type) && types.has(type));
    const releasesData = (each: ApiFunction): boolean =>
      !api.cpp && named('frees', each.name) && takenBy(each).length === 0;
    const isFresh = (each: ApiFunction): boolean =>
      layer < WHOLE_LAYERS ||
      each.form !== 'method' ||
      ![...kept].some((other) => other.form === 'constructor' && givenBy(each).includes(givenBy(other)[0] ?? ''));
    for (const each of all)
      if (!kept.has(each) && ((makesOne(each) && isFresh(each)) || servesOne(each) || releasesData(each)))
        kept.add(each);
  }
  const names = new Set([...kept].map(({ name }) => name));
  return {
    ...api,
    functions: api.functions.filter((each) => kept.has(each)),
    leftOut: [
      ...api.leftOut,
      ...api.functions
        .filter((each) => !kept.has(each))
        .map(({ name, file, line }) => ({ name, file, line, reason: 'it is far from the focus' })),
    ],
    typedCalls: api.typedCalls?.filter(({ name }) => names.has(name.replace(/\(.*/, ''))),
    cpp: api.cpp && { ...api.cpp, helpers: api.cpp.helpers.filter((each) => kept.has(each)) },
  };
}
