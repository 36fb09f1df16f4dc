// What the public headers declare differently. That needs no search: every program that uses the name is affected.
import { firstOfEach } from '../../program/lists.js';
import type { ApiChanges } from '../../search/aim/common-api.js';
import type { Api, Place } from '../../program/api.js';
import { commonPrefix, words } from '../../program/words.js';
import type { TestSite } from '../../exec/programs/site.js';
import { changedTypes } from './changed-types.js';
import { isRespelling } from './expansions.js';
import { macroProbesOf, probesOf, readProbes, type ValueProbe } from './probe.js';

/** Its place is in the newer version if that still has it, and else in the older. */
interface ChangedDeclaration extends Place {
  readonly kind: 'function' | 'header' | 'constant' | 'macro' | 'layout' | 'type';
  readonly name: string;
  /** One line. */
  readonly reason: string;
  /** A program that calls it or includes it no longer builds, and the older version gave no warning of that. */
  readonly isBroken: boolean;
}

export interface ChangedDeclarations {
  readonly declarations: readonly ChangedDeclaration[];
  /** The constants that name the release. Every release changes them, so they are no difference. */
  readonly versions: readonly ChangedDeclaration[];
}

interface BuiltApi {
  readonly api: Api;
  readonly site: TestSite;
}

const VERSION = /^(version|ver|vernum|revision|git)$/;
const PART = /^(major|minor|patch|patchlevel|micro)$/;
const FORM =
  /^(lib|release|build|tweak|level|suffix|extra|full|string|str|number|num|hex|id|commit|hash|sha|date|k|\d+)$/;
const LONGEST_VALUE = 120;

const wordsOf = (name: string): string[] => name.split(/::|\./).flatMap((part) => words(part));

/** Whether a constant is the library's release number, as `FOO_VERSION_MINOR` is and `FOO_LOG_VERSION` is not. */
function namesRelease({ api, site }: BuiltApi, all: readonly ValueProbe[], { kind, name }: ValueProbe): boolean {
  const said = wordsOf(name);
  const [isVersion, isPart] = [said.some((word) => VERSION.test(word)), said.some((word) => PART.test(word))];
  const prefixes = [commonPrefix(api.functions.map((each) => each.name)), /^\w+::/.exec(name)?.[0]];
  const own = [site.library.name, ...api.includes, ...prefixes].join().toLowerCase();
  const isOwn = (word: string, index: number): boolean =>
    own.includes(word.replace(/^lib/, '')) || (index === 0 && isVersion && isPart);
  // Alone, MAJOR or PATCH may be one choice of several, and so may a member of an enum.
  const isPlain =
    kind === 'enum'
      ? isVersion && isPart
      : isVersion ||
        (isPart && ['major', 'minor'].every((word) => all.some((each) => wordsOf(each.name).at(-1) === word)));
  return (
    isPlain && said.every((word, index) => [VERSION, PART, FORM].some((each) => each.test(word)) || isOwn(word, index))
  );
}

const cut = (value: string): string => (value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}...` : value);

/** A declaration that differs. `now` is absent if it is gone. */
interface DeclarationChange extends Place, Pick<ValueProbe, 'name' | 'subject'> {
  readonly kind: ChangedDeclaration['kind'] | ValueProbe['kind'];
  readonly old: string;
  readonly now: string | undefined;
}

function listed({ kind, name, subject, old, now = 'gone', file, line }: DeclarationChange): ChangedDeclaration {
  const reason = `${subject} is ${cut(old)} in BASE, and ${cut(now)} in HEAD`;
  return { kind: kind === 'enum' ? 'constant' : kind, name, reason, isBroken: false, file, line };
}

/** These expand to another text wherever they are used. */
const POSITION = ['__LINE__', '__COUNTER__'];
/** A macro that expands to one of these, such as `FOO_API`, serves the header itself and not its users. */
const SPECIFIER = /^(empty$|\}|(extern|static|inline|constexpr|noexcept|namespace|_Pragma|__\w+)\b|\[\[)/;

/** Compares the expansions of macros. Those among the `constants` are left out, since their values were compared. */
async function changedMacros(
  base: BuiltApi,
  head: BuiltApi,
  constants: readonly ValueProbe[],
): Promise<DeclarationChange[]> {
  const releases = constants.filter((each) => /^\w+$/.test(each.name) && namesRelease(base, constants, each));
  const unexpanded = [...POSITION, ...releases.map(({ name }) => name)];
  const wanted = macroProbesOf(base.api).filter(({ name }) => !constants.some((each) => each.name === name));
  const before = await readProbes(base.site, base.api, wanted, unexpanded);
  const after = await readProbes(head.site, head.api, [...before.keys()], unexpanded);
  return [...before].flatMap(([probe, old]) => {
    const now = after.get(probe) === probe.subject ? undefined : after.get(probe);
    if (old === probe.subject || (probe.name === probe.subject && SPECIFIER.test(old))) return [];
    const { file, line } = head.api.publicMacros?.find(({ name }) => name === probe.name) ?? probe;
    return now !== undefined && isRespelling(old, now) ? [] : { ...probe, old, now, file, line };
  });
}

async function changedValues(base: BuiltApi, head: BuiltApi): Promise<ChangedDeclarations> {
  const before = await readProbes(base.site, base.api, probesOf(base.api));
  const after = await readProbes(head.site, head.api, [...before.keys()]);
  const places = new Map(probesOf(head.api).map(({ name, file, line }) => [name, { file, line }]));
  const changed = [...before.keys()].filter((probe) => before.get(probe) !== after.get(probe));
  const bumped = changed.filter((probe) => after.has(probe) && namesRelease(base, [...before.keys()], probe));
  const textOf = (value = ''): string | undefined => /^"(.+)"$/.exec(value)?.[1];
  const quotesRelease = (probe: ValueProbe): boolean =>
    bumped.some((version) => {
      const [old, now] = [textOf(before.get(version)), textOf(after.get(version))];
      return (
        old !== undefined && now !== undefined && before.get(probe)?.replaceAll(old, () => now) === after.get(probe)
      );
    });
  const changeOf = (probe: ValueProbe): DeclarationChange => ({
    ...probe,
    ...places.get(probe.name),
    old: before.get(probe) ?? '',
    now: after.get(probe),
  });
  const versions = changed.filter((probe) => bumped.includes(probe) || quotesRelease(probe));
  const all = [
    ...changed.filter((probe) => !versions.includes(probe)).map(changeOf),
    ...(await changedMacros(base, head, [...before.keys()])),
    ...changedTypes(base.api.typeFacts ?? [], head.api.typeFacts ?? []),
  ];
  return {
    // One moved field moves all that follow it, so only the first change of each type is listed.
    declarations: firstOfEach(all, ({ name }) => name).map(listed),
    versions: versions.map(changeOf).map(listed),
  };
}

/** `gone` are the functions to which a call no longer builds. */
export async function changedDeclarations(
  base: BuiltApi,
  head: BuiltApi,
  gone: readonly string[],
  { removed }: ApiChanges,
): Promise<ChangedDeclarations> {
  const functions = base.api.functions
    .filter(({ name }) => gone.includes(name))
    .map(({ name, deprecated, ...old }): ChangedDeclaration => {
      const { file, line } = head.api.functions.find((each) => each.name === name) ?? old;
      const reason = removed.includes(name)
        ? `${name} is gone from HEAD`
        : `a call to ${name} as BASE declares it does not build against HEAD`;
      return { kind: 'function', name, reason, isBroken: !deprecated, file, line };
    });
  const headers = base.api.includes
    .filter((name) => !head.site.library.headers.some(({ spelling }) => spelling === name))
    .map(
      (name): ChangedDeclaration => ({
        kind: 'header',
        name,
        reason: `the header ${name} is gone from HEAD`,
        isBroken: true,
        file: name,
        line: 1,
      }),
    );
  const { declarations, versions } = await changedValues(base, head);
  return { declarations: [...headers, ...functions, ...declarations], versions };
}
