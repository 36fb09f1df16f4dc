// What the public headers declare differently. That needs no search: every program that uses the name is affected.
import type { ApiChanges } from '../aim/common-api.js';
import type { Api, Place } from '../program/api.js';
import { commonPrefix, words } from '../program/words.js';
import type { TestSite } from '../runner/test-program.js';
import { type Probe, probesOf, readProbes } from './probe.js';

/** Its place is in the newer version if that still has it, and else in the older. */
export interface ChangedDeclaration extends Place {
  readonly kind: 'function' | 'header' | 'constant' | 'layout' | 'type';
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

interface Side {
  readonly api: Api;
  readonly site: TestSite;
}

const VERSION = /^(version|ver|vernum|revision|git)$/;
const PART = /^(major|minor|patch|patchlevel|micro)$/;
const FORM =
  /^(lib|release|build|tweak|level|suffix|extra|full|string|str|number|num|hex|id|commit|hash|sha|date|k|\d+)$/;
const LONGEST_VALUE = 120;

const wordsOf = (name: string): string[] => name.split(/::|\./).flatMap((part) => words(part));

/** Its name says "version" and at most whose it is. The version of a format, or an error about one, says more. */
function namesRelease({ api, site }: Side, all: readonly Probe[], { kind, name }: Probe): boolean {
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

async function changedValues(base: Side, head: Side): Promise<ChangedDeclarations> {
  const before = await readProbes(base.site, base.api, probesOf(base.api));
  const after = await readProbes(head.site, head.api, [...before.keys()]);
  const places = new Map(probesOf(head.api).map(({ name, file, line }) => [name, { file, line }]));
  const differing = [...before.keys()].filter((probe) => before.get(probe) !== after.get(probe));
  // One moved field moves all that follow it.
  const changed = differing.filter((probe) => differing.find(({ name }) => name === probe.name) === probe);
  const bumped = changed.filter((probe) => after.has(probe) && namesRelease(base, [...before.keys()], probe));
  const textOf = (value = ''): string | undefined => /^"(.+)"$/.exec(value)?.[1];
  const quotesRelease = (probe: Probe): boolean =>
    bumped.some((version) => {
      const [old, now] = [textOf(before.get(version)), textOf(after.get(version))];
      return (
        old !== undefined && now !== undefined && before.get(probe)?.replaceAll(old, () => now) === after.get(probe)
      );
    });
  const listed = (probe: Probe): ChangedDeclaration => {
    const { kind, name, subject, file, line } = probe;
    const [old, now] = [cut(before.get(probe) ?? ''), cut(after.get(probe) ?? 'gone')];
    const reason = `${subject} is ${old} in BASE, and ${now} in HEAD`;
    return {
      kind: kind === 'enum' ? 'constant' : kind,
      name,
      reason,
      isBroken: false,
      ...(places.get(name) ?? { file, line }),
    };
  };
  const versions = changed.filter((probe) => bumped.includes(probe) || quotesRelease(probe));
  return {
    declarations: changed.filter((probe) => !versions.includes(probe)).map(listed),
    versions: versions.map(listed),
  };
}

/** `gone` are the functions to which a call no longer builds. */
export async function changedDeclarations(
  base: Side,
  head: Side,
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
