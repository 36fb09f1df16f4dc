// The few headers that one file of tests needs, of all that the project has.
import { relative } from 'node:path';
import type { ProgramBuilder } from '../../exec/programs/build.js';
import { masked } from '../../program/c-source.js';
import type { Api } from '../../program/api.js';
import { isHeader, isSource } from '../../program/language.js';
import { identifiersIn } from '../../program/words.js';
import { addTo } from '../../program/lists.js';
import type { Library } from '../../build/library.js';
import type { SourceIndex } from '../../source/index/source-index.js';

const lastPart = (name: string): string => identifiersIn(name.replace(/[<(].*/, '')).at(-1) ?? '';

/** By their paths from the root. */
export const spellingsOf = ({ headers, root }: Library): Map<string, string> =>
  new Map(headers.map(({ file, spelling }) => [relative(root, file), spelling]));

export class Includes {
  private readonly spellings: ReadonlyMap<string, string>;
  /** The headers behind each name that code may use without an object. */
  private readonly declaring = new Map<string, string[]>();

  /** `builder` builds plain programs against the optimised library, which lends no inline function to a file that lacks it. */
  constructor(
    private readonly library: Library,
    private readonly api: Api,
    index: SourceIndex,
    private readonly builder: ProgramBuilder,
  ) {
    this.spellings = spellingsOf(library);
    const named = [
      ...api.functions.filter(({ owner }) => owner === undefined),
      ...api.records,
      ...(api.cpp?.classes ?? []),
      ...api.constants.flatMap(({ members, file }) => members.map(({ name }) => ({ name, file }))),
      // Some classes have their inline methods in a header apart.
      ...index.methods.flatMap(({ owner, file }) => (owner && isHeader(file) ? [{ name: owner.name, file }] : [])),
    ];
    for (const { name, file } of named)
      if (file !== undefined && !name.startsWith('operator')) addTo(this.declaring, lastPart(name), file);
  }

  spellingOf(path: string): string | undefined {
    return this.spellings.get(path);
  }

  /**
   * The first list with which `print` builds: the headers of `paths` and of the names in the code, then those with all
   * that the API was read from. A main file is included only if it is among `paths`.
   */
  async choose(print: (includes: readonly string[]) => string, paths: readonly string[]): Promise<string[]> {
    const mentioned = identifiersIn(masked(print([])).replace(/^#.*/gm, '')).flatMap(
      (name) => this.declaring.get(name) ?? [],
    );
    const needed = new Set([...paths, ...mentioned.filter(isHeader)].map((path) => this.spellings.get(path)));
    const few = this.library.headers.map(({ spelling }) => spelling).filter((spelling) => needed.has(spelling));
    const all = [...this.api.includes.filter(isHeader), ...few.filter(isSource)];
    if (few.join() === all.join()) return few;
    const { builder } = this;
    const { program } = await builder.buildWhole(builder.freshFile(), { text: print(few), flags: ['-w', '-O0'] });
    await program?.remove();
    return program ? few : all;
  }
}
