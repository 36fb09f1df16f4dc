// Which file each method's tests go to, named as the project names its own tests.
import { basename, dirname, parse } from 'node:path';
import { isSource } from '../../program/language.js';
import type { UnitTestFile } from '../../program/test-case.js';
import { snake } from '../../program/words.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import type { Method } from '../../source/index/facts.js';

/** A source file with more methods than this is divided by class. */
const MOST_TOGETHER = 60;

export const pascal = (name: string): string =>
  name.replace(/(?:^|_+)([a-z\d]?)/g, (_, letter: string) => letter.toUpperCase());

const STYLES: readonly (readonly [RegExp, (topic: string) => string])[] = [
  [/^test_/, (topic) => `test_${topic}`],
  [/^test-/, (topic) => `test-${topic.replaceAll('_', '-')}`],
  [/_(unit)?test$/, (topic) => `${topic}_test`],
  [/_tests$/, (topic) => `${topic}_tests`],
  [/-test$/, (topic) => `${topic.replaceAll('_', '-')}-test`],
  [/\.test$/, (topic) => `${topic}.test`],
  [/[a-z]Test$/, (topic) => `${pascal(topic)}Test`],
  [/[a-z]Tests$/, (topic) => `${pascal(topic)}Tests`],
];

function styleOf({ files }: Pick<Library, 'files'>): (topic: string) => string {
  const names = files.filter((file) => isSource(file) && partOf(file) !== 'vendored').map((file) => parse(file).name);
  const [best] = STYLES.map(([pattern, style]) => ({
    style,
    count: names.filter((name) => pattern.test(name)).length,
  })).sort((a, b) => b.count - a.count);
  return best?.style ?? String;
}

export class TestFiles {
  private readonly style: (topic: string) => string;
  private readonly byTopic = new Map<string, Omit<UnitTestFile, 'includes'>>();
  private readonly sizes = new Map<string, number>();
  private readonly mains: readonly string[];

  /** `isFree` says whether a file of the suite may be written. */
  constructor(
    private readonly library: Pick<Library, 'files' | 'mains'>,
    all: readonly Method[],
    private readonly extension: string,
    private readonly isFree: (file: string) => boolean,
  ) {
    this.style = styleOf(library);
    this.mains = library.mains.map((file) => basename(file));
    for (const { declared } of all) this.sizes.set(declared.file, (this.sizes.get(declared.file) ?? 0) + 1);
  }

  /** A class's methods stay together, wherever they are defined. So do those of a main file, which only one file can include. */
  private subjectOf({ owner, declared, file, namespace }: Method): { subject: string; words: string } {
    const isLarge = (this.sizes.get(declared.file) ?? 0) > MOST_TOGETHER && !isSource(declared.file);
    const outermost = owner?.name
      .slice(namespace.length)
      .replace(/^::/, '')
      .replace(/(<|::).*/, '');
    if (isLarge && outermost) return { subject: outermost, words: snake(outermost) };
    const path = owner || file.startsWith('../') ? declared.file : file;
    const { name, base } = parse(path);
    if (this.mains.filter((each) => each === base).length > 1)
      return { subject: path, words: snake(`${dirname(path)}/${name}`.replace(/\W+/g, '_')) };
    return { subject: name, words: snake(name) || 'code' };
  }

  /** Its name is one that no file of the project has, so that it can be copied beside any of them. */
  of(method: Method): Omit<UnitTestFile, 'includes'> {
    const { subject, words } = this.subjectOf(method);
    for (let count = 1; ; count++) {
      const known = this.byTopic.get(words);
      if (known) return known;
      const topic = `${words}_unit${count > 1 ? count : ''}`;
      const file = this.style(topic) + this.extension;
      if (this.isFree(file) && !this.library.files.some((each) => basename(each) === file))
        this.byTopic.set(words, { file, subject, topic });
    }
  }
}
