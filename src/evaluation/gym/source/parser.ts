// Parses a project's Java, C and C++ files. A text has one character for each byte, and its lines end in \n.
import { loadParser, type Node, type Parse } from '../../../source/syntax-tree.js';
import { withoutComments } from '../../../program/c-source.js';
import { isCppSource, isHeader, type Language } from '../../../program/language.js';

export type SourceLanguage = Language | 'java';

export interface ParsedFile {
  readonly file: string;
  readonly language: SourceLanguage;
  readonly text: string;
  /** The tree of the text with its decorating macros blanked out. Offsets are the same in both. */
  readonly root: Node;
}

const DEFINITION = /^[ \t]*#[ \t]*define[ \t]+(\w+)(?![\w(])((?:.*\\\n)*.*)/gm;
const DECORATION =
  /^(extern|static|inline|__inline\w*|__\w+call|__cdecl|far|(__attribute__|__declspec)\s*\(.*|\[\[.*)?$/s;

/** The macros that stand for nothing, for a linkage or for an attribute. They would spoil the parse of a declaration. */
function decorationsIn(texts: Iterable<string>): Set<string> {
  const definitions = [...texts].flatMap((text) => [...withoutComments(text).matchAll(DEFINITION)]);
  const found = new Set<string>();
  for (let size = -1; size < found.size; ) {
    size = found.size;
    for (const [, name = '', value = ''] of definitions) {
      const meaning = value.replaceAll('\\\n', ' ').trim();
      if (!/^(const|inline|NULL)$/.test(name) && (DECORATION.test(meaning) || found.has(meaning))) found.add(name);
    }
  }
  return found;
}

export class ProjectParser {
  private constructor(
    private readonly parsers: Readonly<Record<SourceLanguage, Parse>>,
    private readonly decorations: ReadonlySet<string>,
    private readonly hasCpp: boolean,
  ) {}

  /** `texts` are the project's production files, by their paths. */
  static async open(texts: ReadonlyMap<string, string>): Promise<ProjectParser> {
    const parsers = { c: await loadParser('c'), 'c++': await loadParser('cpp'), java: await loadParser('java') };
    const hasCpp = [...texts.keys()].some((file) => isCppSource(file) || (isHeader(file) && !file.endsWith('.h')));
    return new ProjectParser(parsers, decorationsIn(texts.values()), hasCpp);
  }

  private languageOf(file: string): SourceLanguage | undefined {
    if (file.endsWith('.java')) return 'java';
    if (isCppSource(file) || (isHeader(file) && this.hasCpp)) return 'c++';
    return file.endsWith('.c') || isHeader(file) ? 'c' : undefined;
  }

  /** Undefined for a file in another language. */
  read(file: string, text: string): ParsedFile | undefined {
    const language = this.languageOf(file);
    if (!language) return undefined;
    const blanked = text.replace(/^[ \t]*#.*|\w+/gm, (word) =>
      this.decorations.has(word) ? ' '.repeat(word.length) : word,
    );
    return { file, language, text, root: this.parsers[language](blanked) };
  }
}

export const textOf = ({ text }: Pick<ParsedFile, 'text'>, { start, end }: Pick<Node, 'start' | 'end'>): string =>
  text.slice(start, end);

/** From `root` down to the smallest node that holds the range. */
export function pathTo(root: Node, { start, end }: Pick<Node, 'start' | 'end'>): Node[] {
  const next = root.children.find((each) => each.start <= start && end <= each.end);
  return next ? [root, ...pathTo(next, { start, end })] : [root];
}

export const isBlock = (node: Node | undefined): boolean => /^(block|compound_statement)$/.test(node?.type ?? '');
export const isCall = (node: Node): boolean => /^(call_expression|method_invocation)$/.test(node.type);
