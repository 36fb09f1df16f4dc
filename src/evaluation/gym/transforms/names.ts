// Names for helpers, records and variables, made of the project's own words in the function's own style.
import type { Random } from '../../../program/random.js';
import { identifiersIn, words } from '../../../program/words.js';
import type { ParsedFunction } from '../source/routines.js';

const VERBS = {
  action: ['process', 'handle', 'apply', 'finish', 'complete', 'perform', 'run', 'do', 'execute', 'continue'],
  value: ['get', 'compute', 'resolve', 'read', 'find', 'derive', 'select', 'determine'],
  test: ['check', 'should', 'needs', 'matches', 'accepts', 'test'],
};
const NOUNS = {
  record: ['state', 'context', 'args', 'info', 'frame', 'scope', 'entry', 'request'],
  value: ['result', 'value', 'outcome', 'current', 'selected', 'answer'],
  flag: ['ready', 'known', 'done', 'loaded', 'present'],
};
const SUFFIXES = ['', 'step', 'part', 'item', 'body', 'rest', 'inner'];

type NamingStyle = 'snake' | 'camel' | 'pascal';

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function spelled(style: NamingStyle, parts: readonly string[]): string {
  const all = parts.filter(Boolean);
  return style === 'snake'
    ? all.join('_')
    : all.map((word, index) => (index > 0 || style === 'pascal' ? capital(word) : word)).join('');
}

/** The style that most of the names have. A name of one lower-case word shows none. */
function styleOf(names: readonly string[], usual: NamingStyle): NamingStyle {
  const patterns: [NamingStyle, RegExp][] = [
    ['snake', /^[a-z\d]+_[a-z]/],
    ['camel', /^[a-z\d]+[A-Z][^_]*$/],
    ['pascal', /^[A-Z][^_]*[a-z][^_]*$/],
  ];
  const counts = patterns.map(([style, pattern]) => ({
    style,
    count: names.filter((name) => pattern.test(name)).length,
  }));
  return counts.reduce((best, each) => (each.count > best.count ? each : best), { style: usual, count: 0 }).style;
}

export class NameGenerator {
  private readonly taken: Set<string>;
  private readonly known: ReadonlySet<string>;
  private readonly stem: readonly string[];
  private readonly styles: Readonly<Record<'function' | 'variable' | 'type', NamingStyle>>;

  /** `routine` is where the bug was put, and `all` are the project's functions. */
  constructor(
    { source, ownName, owner = '' }: ParsedFunction,
    all: readonly ParsedFunction[],
    private readonly random: Random,
  ) {
    const neighbours = all.filter((each) => each.source.file === source.file);
    const usual = source.language === 'java' ? 'camel' : 'snake';
    const own = words(ownName.startsWith('operator') ? owner : ownName).filter((word) => /^[a-z]/.test(word));
    this.taken = new Set([...identifiersIn(source.text), ...all.map((each) => each.ownName)]);
    this.known = new Set(all.flatMap((each) => [each.ownName, ...each.params.map(({ name }) => name)].flatMap(words)));
    this.stem = own.length > 1 ? own.slice(1).slice(-2) : own;
    this.styles = {
      function: styleOf(
        neighbours.flatMap((each) => (each.result === undefined ? [] : each.ownName)),
        usual,
      ),
      variable: styleOf(
        neighbours.flatMap(({ params }) => params.map(({ name }) => name)),
        usual,
      ),
      type: source.language === 'c' ? 'snake' : 'pascal',
    };
  }

  /** The words that the project uses come first. */
  private fresh(
    style: NamingStyle,
    choices: readonly string[],
    partsOf: (word: string, suffix: string) => readonly string[],
  ): string {
    const ordered = this.random.shuffled(choices).sort((a, b) => Number(this.known.has(b)) - Number(this.known.has(a)));
    const names = SUFFIXES.flatMap((suffix) => ordered.map((word) => spelled(style, partsOf(word, suffix))));
    const name = names.find((each) => !this.taken.has(each)) ?? `${names[0]}${this.taken.size}`;
    this.taken.add(name);
    return name;
  }

  helper(role: keyof typeof VERBS): string {
    return this.fresh(this.styles.function, VERBS[role], (verb, suffix) => [
      verb,
      ...this.stem,
      suffix || (this.stem.length > 0 ? '' : 'value'),
    ]);
  }

  type(): string {
    return this.fresh(this.styles.type, NOUNS.record, (noun, suffix) => [...this.stem, suffix, noun]);
  }

  variable(role: keyof typeof NOUNS): string {
    return this.fresh(this.styles.variable, NOUNS[role], (noun, suffix) => [suffix, noun]);
  }
}
