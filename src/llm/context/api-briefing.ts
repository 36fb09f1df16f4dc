// What a prompt says of the library. Each list has its most useful items first, since the end is cut to fit.
import { quotesOf } from '../../contracts/docs/phrases.js';
import { type ApiFunction, declare, signatureOf } from '../../program/api.js';
import type { Guarantee, ObjectRole, Quote } from '../../program/contract.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { identifiersIn, words } from '../../program/words.js';
import type { Library } from '../../build/library.js';
import { type LlmSettings, uses } from '../../build/llm-settings.js';
import { claimText } from '../../search/oracles/oracle-set.js';
import { Catalogue, objectRoles } from '../../search/catalogue.js';

const LONGEST_DOCS = 1600;
const MOST_MAKERS = 2;
const NAMES_PER_LINE = 12;

/** A sentence of the docs, after the name of the parameter or result that it describes. */
export const labelled = ({ about, text }: Quote): string =>
  about === undefined || about === 'retval'
    ? text
    : `${about === 'result' ? 'Returns' : `${about}:`} ${text.replace(/^returns? /i, '')}`;

const sourceOf = ({ operation }: Callable): ApiFunction[] => (operation.kind === 'call' ? [operation.source] : []);

export class ApiBriefing {
  constructor(
    readonly spec: ApiSpec,
    private readonly library: Library,
    private readonly settings: LlmSettings,
    private readonly neverCall: ReadonlySet<string>,
    /** By function: the invariants that the miner found. */
    private readonly mined: ReadonlyMap<string, readonly Guarantee[]>,
  ) {}

  /** The fields that every prompt about the library has. */
  get heading(): Record<'library' | 'includes' | 'standard', string> {
    const { name, standard, declarationsFirst } = this.library;
    return {
      library: name,
      includes: this.spec.api.includes.map((header) => `#include "${header}"`).join('\n'),
      standard: declarationsFirst ? 'C89' : (standard ?? 'C99').toUpperCase(),
    };
  }

  /** A ruled heading over a run of declarations describes none of them. */
  private isShown({ file, text }: Quote): boolean {
    return !/[-=*]{8}/.test(text) && !(this.settings.public_only && /\.(c|cc|cpp)$/.test(file));
  }

  docsOf(callable: Callable): string {
    const said = quotesOf(callable, 'mention').filter((quote) => this.isShown(quote));
    return said.map(labelled).join(' ').slice(0, LONGEST_DOCS);
  }

  /** What the docs say of the library as a whole. */
  generalDocs(callables: readonly Callable[]): string[] {
    const quotes = callables.flatMap(({ contract }) => contract.docs);
    return [
      ...new Set(quotes.filter((quote) => quote.scope === 'general' && this.isShown(quote)).map(({ text }) => text)),
    ];
  }

  private notesOn({ contract }: Callable): string[] {
    const isUseful = ({ claim }: { claim: string }): boolean =>
      /release with|borrowed|destroyed|taken over|initialised|^requires|kept to|kind that|after/.test(claim);
    return this.settings.public_only
      ? []
      : contract.evidence
          .filter(isUseful)
          .map(({ subject, claim }) => `${subject === 'call' ? 'it' : subject} ${claim}`);
  }

  /** A function's declaration, its docs, and what was learned of how to call it. */
  card(callable: Callable, showsDocs = true): string {
    const [docs, notes] = [showsDocs ? this.docsOf(callable) : '', this.notesOn(callable)];
    return [
      ...sourceOf(callable).map((source) => `${signatureOf(source)};`),
      ...(docs ? [`  Docs: ${docs}`] : []),
      ...(notes.length > 0 ? [`  Learned: ${notes.join('; ')}.`] : []),
    ].join('\n');
  }

  /** A card with as much of the function's contract as the settings allow. */
  contractCard(callable: Callable): string {
    const { settings } = this;
    const isShown = ({ doubt, topic }: Guarantee): boolean =>
      !doubt && topic !== 'const' && uses(settings, 'docs') && !settings.public_only;
    const lines = [
      ...callable.contract.ensures.filter(isShown).map((each) => `  Promised: ${claimText(callable, each)}`),
      ...(this.mined.get(callable.name) ?? [])
        .map((each) => claimText(callable, each))
        .filter((claim) => !callable.contract.dropped.includes(claim))
        .map((claim) => `  Seen to hold: ${claim}`),
    ];
    return [this.card(callable, uses(settings, 'docs')), ...lines].join('\n');
  }

  /** The simplest functions that make what these need, and what releases all that is made. */
  private helpersOf(chosen: readonly Callable[]): Callable[] {
    const { spec } = this;
    const catalogue = new Catalogue(spec);
    const rank = (each: Callable): number => Math.min(9, catalogue.depthOf(each)) * 100 + each.params.length;
    const makersOf = ({ type, family }: ObjectRole): Callable[] =>
      spec.callables
        .filter(({ operation }) => operation.kind === 'call')
        .filter(({ contract }) =>
          contract.yields.some((made) => made.type === type && (!family || made.destructor === family)),
        )
        .sort((a, b) => rank(a) - rank(b));
    const found = new Set(chosen);
    for (const callable of found) {
      const isChosen = chosen.includes(callable);
      const needs = objectRoles(callable).filter(
        (role) => isChosen || (rank(callable) >= 100 && role.effect !== 'destroys'),
      );
      for (const makers of needs.map(makersOf))
        if (isChosen || !makers.some((each) => found.has(each)))
          for (const maker of makers.slice(0, isChosen ? MOST_MAKERS : 1)) found.add(maker);
      for (const { destructor } of callable.contract.yields) if (destructor) found.add(spec.get(destructor));
    }
    return [...found].filter((each) => !chosen.includes(each) && each.operation.kind === 'call');
  }

  /** The typedefs, structs and constants that these functions mention. */
  typesOf(callables: readonly Callable[]): string[] {
    const { api } = this.spec;
    const names = new Set(callables.flatMap(sourceOf).map(signatureOf).flatMap(identifiersIn));
    const lines: string[] = [];
    for (const name of names) {
      const alias = api.typedefs.find((each) => each.name === name);
      const record = api.records.find((each) => each.name === name || each.spelling === name);
      const fields = record?.fields?.map((field) => `${declare(field.type, field.name)};`).join(' ');
      const line = fields ? `${record?.spelling} { ${fields} }` : alias && `typedef ${declare(alias, name)};`;
      if (line) lines.push(line);
      for (const each of identifiersIn(line ?? '')) names.add(each);
    }
    const used = callables.flatMap(({ contract }) => [
      ...contract.resultNames,
      ...contract.roles.flatMap((role) => (role.kind === 'number' ? role.constants : [])),
    ]);
    const groups = api.constants.filter(
      ({ name, members }) => names.has(name) || members.some((each) => used.some((other) => other.name === each.name)),
    );
    const constants = groups.flatMap(({ members }) =>
      members.flatMap((_, index) =>
        index % NAMES_PER_LINE === 0
          ? [
              {
                index,
                line: `Constants: ${members
                  .slice(index, index + NAMES_PER_LINE)
                  .map(({ name }) => name)
                  .join(', ')}`,
              },
            ]
          : [],
      ),
    );
    return [...new Set(lines), ...constants.sort((a, b) => a.index - b.index).map(({ line }) => line)];
  }

  /** What every prompt for a program says of the functions that it is to call. */
  partsFor(chosen: readonly Callable[]): Record<'functions' | 'helpers' | 'types' | 'others', string[]> {
    const helpers = this.helpersOf(chosen);
    return {
      functions: chosen.map((each) => this.card(each)),
      helpers: helpers.map((each) => this.card(each)),
      types: this.typesOf([...chosen, ...helpers]),
      others: this.others(chosen, [...chosen, ...helpers]),
    };
  }

  /** The rest of the API, those most like `chosen` first. */
  others(chosen: readonly Callable[], shown: readonly Callable[]): string[] {
    const sources = chosen.flatMap(sourceOf);
    const [files, said] = [
      new Set(sources.map(({ definedIn }) => definedIn)),
      new Set(sources.flatMap(({ name }) => words(name))),
    ];
    const likeness = ({ name, definedIn }: ApiFunction): number =>
      words(name).filter((word) => said.has(word)).length + 2 * Number(files.has(definedIn));
    return this.spec.api.functions
      .filter(({ name }) => !this.neverCall.has(name) && !shown.some((each) => each.name === name))
      .toSorted((a, b) => likeness(b) - likeness(a))
      .map((source) => `${signatureOf(source)};`);
  }
}
