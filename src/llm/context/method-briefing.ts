// All that a model is told of one focal method.
import { join } from 'node:path';
import { Comments } from '../../source/api/comments.js';
import { templateText } from '../client/template.js';
import type { Api } from '../../program/api.js';
import { withoutComments } from '../../program/c-source.js';
import { identifiersIn } from '../../program/words.js';
import { firstOfEach } from '../../program/lists.js';
import type { Library } from '../../build/library.js';
import { uses } from '../../build/llm-settings.js';
import type { Settings } from '../../build/settings.js';
import { readBytes } from '../../system/files.js';
import { type Extent, type Method, placeOf, titleOf } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';
import { type Configuration, describeConfiguration } from './configuration.js';
import { dependenciesOf } from './dependencies.js';
import { decoded, type DocPassage } from './passages.js';
import type { Ranking } from './retrieval.js';
import { sitesOf } from './sites.js';

const MOST_PASSAGES = 2;
const MOST_SIBLINGS = 40;
const MOST_CALLERS = 2;

export interface BriefingSources {
  readonly library: Library;
  readonly api: Api;
  readonly settings: Settings;
  readonly index: SourceIndex;
  readonly configuration: Configuration;
  readonly rank: Ranking;
  /** The functions of the project's tests and examples. */
  readonly users: readonly Method[];
  readonly spellingOf: (path: string) => string | undefined;
}

/** A part that the settings leave out is empty. */
export interface MethodFields {
  readonly method: string;
  readonly language: string;
  readonly body: string;
  readonly comment: string;
  readonly reach: string;
  readonly surroundings: string;
  readonly siblings: readonly string[];
  readonly configuration: string;
  readonly dependencies: readonly string[];
  readonly passages: readonly string[];
  readonly sites: readonly string[];
}

export class MethodBriefing {
  constructor(private readonly sources: BriefingSources) {}

  private sourceOf({ file }: Extent): string {
    return readBytes(join(this.sources.library.root, file));
  }

  private textOf(method: Method): string {
    return decoded(this.sourceOf(method).slice(method.start, method.end));
  }

  /** The comments at its declaration and at its definition. */
  private commentsOf(method: Method): DocPassage[] {
    const { doc } = this.sources.api.functions.find((each) => placeOf(each) === placeOf(method.declared)) ?? {};
    const beside = [method.declared, method].map((extent) => ({
      ...extent,
      text: new Comments(this.sourceOf(extent)).beside(extent),
    }));
    const found = [doc ?? beside[0], beside[1]].flatMap((each) =>
      each?.text ? [{ file: each.file, line: each.line, lastLine: each.line, title: '', text: each.text }] : [],
    );
    return firstOfEach(found, ({ text }) => text);
  }

  /** What the project says of it: its own comments, and the passages that were retrieved. */
  async docsOf(method: Method): Promise<{ own: DocPassage[]; retrieved: DocPassage[] }> {
    const own = this.commentsOf(method);
    if (!uses(this.sources.settings.llm, 'intention')) return { own, retrieved: [] };
    const flat = (text: string): string => identifiersIn(text).join(' ');
    const isShown = ({ file, line, text }: DocPassage): boolean =>
      (file === method.file && method.firstLine <= line && line <= method.lastLine) ||
      own.some((each) => flat(each.text).includes(flat(text)));
    const ranked = await this.sources.rank(
      [...identifiersIn(method.owner?.name ?? '').slice(-1), method.ownName].join(' '),
    );
    return { own, retrieved: ranked.filter((passage) => !isShown(passage)).slice(0, MOST_PASSAGES) };
  }

  /** How to get to a method that no test can call. */
  private reach(method: Method, callers: readonly Method[]): string {
    if (callers.length === 0) return '';
    const why = method.access === 'local' ? 'local to its source file' : method.access;
    const shown = callers.slice(0, MOST_CALLERS).map((caller) => `// ${titleOf(caller)}\n${this.textOf(caller)}`);
    return `It is ${why}, so a test cannot call it. Reach it through its callers:\n\`\`\`\n${shown.join('\n')}\n\`\`\``;
  }

  private siblingsOf(method: Method): string[] {
    const { index } = this.sources;
    const owner = index.declaration(method.owner?.key);
    if (owner) return [owner.text];
    const heads = index.methods
      .filter((each) => each !== method && each.file === method.file && each.access === 'public' && !each.owner)
      .map((each) => `${withoutComments(this.textOf(each)).split('{')[0]?.replace(/\s+/g, ' ').trim()};`);
    return heads.slice(0, MOST_SIBLINGS);
  }

  /** `includes` are the headers that its test file has already. `callers` lead to a method that no test can call. */
  async of(method: Method, includes: readonly string[], callers: readonly Method[]): Promise<MethodFields> {
    const { library, settings, index, configuration, users, spellingOf } = this.sources;
    const { own, retrieved } = await this.docsOf(method);
    const directives =
      withoutComments(this.sourceOf(method)).match(/^\s*(#\s*include\s*[<"].*[>"]|using namespace [\w:]+;)/gm) ?? [];
    return {
      method: titleOf(method),
      language: library.language.toUpperCase(),
      body: `// ${placeOf(method)}\n${this.textOf(method)}`,
      comment: own.map(({ text }) => text).join('\n'),
      reach: this.reach(method, callers),
      surroundings: [
        `- A test reaches it with: ${includes.map((header) => `#include "${header}"`).join(', ')}`,
        ...(method.namespace ? [`- Its namespace: ${method.namespace}`] : []),
        ...(directives.length > 0 ? [`- Its own file has: ${directives.map((line) => line.trim()).join(', ')}`] : []),
      ].join('\n'),
      siblings: this.siblingsOf(method),
      configuration: uses(settings.llm, 'configuration') ? describeConfiguration(configuration, library, method) : '',
      dependencies: uses(settings.llm, 'dependencies') ? dependenciesOf(index, method, spellingOf) : [],
      passages: retrieved.map(
        (passage) => `From ${placeOf(passage)}${passage.title && ` (${passage.title})`}:\n${passage.text}\n`,
      ),
      sites: uses(settings.llm, 'intention')
        ? sitesOf(library.root, [...users, ...index.methods], callers[0] ?? method)
        : [],
    };
  }

  /** Those of prompts/unit-guidelines.md, and then the project's own. */
  get guidelines(): string {
    const { llm, unit } = this.sources.settings;
    const all = [...templateText('unit-guidelines').split('\n'), ...unit.guidelines];
    return uses(llm, 'guidelines') ? all.map((line, index) => `${index + 1}. ${line}`).join('\n') : '';
  }
}
