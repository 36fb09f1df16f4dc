// What the public headers declare differently. That needs no search: every program that uses the name is affected.
import { firstOfEach } from '../../program/lists.js';
import type { ApiChanges } from '../../search/aim/common-api.js';
import type { Place, TypeFact } from '../../program/api.js';
import { commonPrefix, words } from '../../program/words.js';
import { loadParser } from '../../source/syntax-tree.js';
import { isRespelling } from './expansions.js';
import { type BuiltApi, type HeaderItem, macroProbesOf, probesOf, readProbes } from './probe.js';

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

type Valued = HeaderItem & { readonly value: string };

const VERSION = /^(version|ver|vernum|revision|git)$/;
const PART = /^(major|minor|patch|patchlevel|micro)$/;
const FORM =
  /^(lib|release|build|tweak|level|suffix|extra|full|string|str|number|num|hex|id|commit|hash|sha|date|k|\d+)$/;
const LONGEST_VALUE = 120;

const wordsOf = (name: string): string[] => name.split(/::|\./).flatMap((part) => words(part));

/** Whether a constant is the library's release number, as `FOO_VERSION_MINOR` is and `FOO_LOG_VERSION` is not. */
function namesRelease({ api, site }: BuiltApi, all: readonly HeaderItem[], { kind, name }: HeaderItem): boolean {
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

/** These expand to another text wherever they are used. */
const POSITION = ['__LINE__', '__COUNTER__'];
/** A macro that expands to one of these, such as `FOO_API`, serves the header itself and not its users. */
const SPECIFIER = /^(empty$|\}|(extern|static|inline|constexpr|noexcept|namespace|_Pragma|__\w+)\b|\[\[)/;

/** A struct or enum with no tag is known by its typedef, and keeps that name here if it gains a tag. */
function withOlderNames(older: readonly TypeFact[], newer: readonly TypeFact[]): TypeFact[] {
  const tags = newer.filter(({ name, isTag }) => isTag && older.some((old) => old.name === name && old.value === name));
  const renamed = new Map(tags.map(({ name, value }) => [value, name]));
  const as = (text: string): string => text.replace(/[\w:]+/g, (word) => renamed.get(word) ?? word);
  return newer.map((fact) => ({ ...fact, name: as(fact.name), subject: as(fact.subject), value: as(fact.value) }));
}

/** Compares the values of constants, the expansions of the other macros, and the facts of types. */
async function changedValues(base: BuiltApi, head: BuiltApi): Promise<ChangedDeclarations> {
  const constants = await readProbes(base, probesOf(base.api));
  const releases = constants.filter((each) => namesRelease(base, constants, each));
  const unexpanded = [...POSITION, ...releases.map(({ name }) => name).filter((name) => /^\w+$/.test(name))];
  const others = macroProbesOf(base.api).filter(({ name }) => !constants.some((each) => each.name === name));
  const macros = (await readProbes(base, others, unexpanded)).filter(
    ({ name, subject, value }) => value !== subject && !(name === subject && SPECIFIER.test(value)),
  );
  const oldTypes = base.api.typeFacts ?? [];
  const newTypes = withOlderNames(oldTypes, head.api.typeFacts ?? []);
  const newMacros = (await readProbes(head, macros, unexpanded)).filter(({ subject, value }) => value !== subject);
  const newer = [...(await readProbes(head, constants)), ...newMacros, ...newTypes];
  const values = new Map(newer.map(({ subject, value }) => [subject, value]));

  const parse = await loadParser(base.api.cpp ? 'cpp' : 'c');
  const differs = ({ kind, subject, value }: Valued): boolean => {
    const now = values.get(subject);
    return now !== value && !(kind === 'macro' && now !== undefined && isRespelling(parse, value, now));
  };
  const changed = [...constants, ...macros, ...oldTypes.filter(({ isPrivate }) => !isPrivate)].filter(differs);
  const textOf = (value = ''): string | undefined => /^"(.+)"$/.exec(value)?.[1];
  const isVersion = (each: Valued): boolean =>
    releases.some((release) => {
      const [old, now] = [textOf(release.value), textOf(values.get(release.subject))];
      if (release === each) return values.has(each.subject);
      // It may quote the release.
      return old && now && each.value.replaceAll(old, () => now) === values.get(each.subject);
    });
  const places = [...newTypes, ...probesOf(head.api), ...macroProbesOf(head.api)];
  const listed = ({ kind, name, subject, value, ...old }: Valued): ChangedDeclaration => {
    const { file, line } = places.find((each) => each.name === name) ?? old;
    const reason = `${subject} is ${cut(value)} in BASE, and ${cut(values.get(subject) ?? 'gone')} in HEAD`;
    return { kind: kind === 'enum' ? 'constant' : kind, name, reason, isBroken: false, file, line };
  };
  // One moved field moves all that follow it, so only the first change of each type is listed.
  const firsts = firstOfEach(changed, ({ name }) => name);
  return {
    declarations: firsts.filter((each) => !isVersion(each)).map(listed),
    versions: firsts.filter(isVersion).map(listed),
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
    .map((name): ChangedDeclaration => {
      const reason = `the header ${name} is gone from HEAD`;
      return { kind: 'header', name, reason, isBroken: true, file: name, line: 1 };
    });
  const { declarations, versions } = await changedValues(base, head);
  return { declarations: [...headers, ...functions, ...declarations], versions };
}
