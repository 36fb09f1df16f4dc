// Compiles a few sources of a module with javac, and runs its tests, both on Maven's class path.
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { JobError } from '../../../../system/errors.js';
import { freshFolder } from '../../../../system/files.js';
import { copyFolder, type FileTexts } from '../../source/files.js';
import { HANG, HOME, OUT, ROOT, SLOW_SECONDS, type CompileFailure } from '../adapter.js';
import { JavacServer } from './javac-server.js';
import { type Jdk, FAST_START } from './jdk.js';
import type { MavenModule } from './modules.js';

interface JUnitResult {
  readonly id: string;
  readonly seconds: number;
  /** The class that declares its method. */
  readonly declaring: string;
  readonly symptom: string | undefined;
  readonly points: readonly number[];
}

/** Folders of compiled classes, which take the place of the project's own. */
interface ClassFolders {
  readonly open: string;
  /** No test can read the files of these. */
  readonly concealed?: string;
}

const CONCEALED = '/exchange/classes';
/** Each test that hangs or ends the process costs another start of the JVM. */
const MOST_STARTS = 40;
export const outermost = (id: string): string => id.split(/[#$]/)[0] ?? '';

/** An agent reads the symptom, so it says what went wrong in the library, and nothing of the test. */
function symptomOf(text: string): string | undefined {
  if (text === '') return undefined;
  const [, chain = '', message = ''] = /^([^:]*): ?(.*)/.exec(text) ?? [];
  const thrown = chain.split('<').findLast((name) => !/Assertion|Comparison|MultipleFailures/.test(name));
  const [compared] = /expected: ?<.{0,60}?> but was: ?<.{0,60}?>/.exec(message) ?? [];
  if (/NullPointerException/.test(text)) return 'it throws NullPointerException';
  return thrown ? `it throws ${thrown}` : `it gives a wrong result${compared ? `: ${compared}` : ''}`;
}

export class JavaTools {
  private readonly idle: JavacServer[] = [];

  constructor(
    private readonly jdk: Jdk,
    private readonly home: string,
  ) {}

  /** Adds the classes to the folder `out`. */
  async compile(module: MavenModule, files: FileTexts, out: string): Promise<CompileFailure | undefined> {
    await mkdir(out, { recursive: true });
    const sources = new Map([...files].filter(([file, text]) => file.endsWith('.java') && text !== ''));
    if (sources.size === 0) return undefined;
    const spare = this.idle.pop();
    const compiler = spare?.isAlive ? spare : new JavacServer(this.jdk, this.home);
    return compiler.compile(module, sources, out).finally(() => this.idle.push(compiler));
  }

  private async runOnce(
    module: MavenModule,
    tree: string,
    { open, concealed }: ClassFolders,
    requests: readonly string[],
  ): Promise<{ events: string[][]; isStuck: boolean }> {
    const exchange = await freshFolder(join(open, '..'), 'exchange-');
    await (concealed ? copyFolder(concealed, join(exchange, 'classes')) : mkdir(join(exchange, 'classes')));
    await writeFile(join(exchange, 'requests'), requests.join('\n'));
    const cwd = join(ROOT, module.folder);
    const { exitCode, timedOut, output } = await this.jdk.run(
      'java',
      [
        ...FAST_START,
        '-ea',
        '-Xmx1g',
        `-Dbasedir=${cwd}`,
        '-cp',
        [CONCEALED, OUT, ...module.classPath].join(':'),
        module.runner ?? '',
        '/exchange/requests',
        '/exchange/events',
        String(2 * SLOW_SECONDS),
        CONCEALED,
      ],
      {
        cwd,
        mounts: [
          { from: this.home, to: HOME },
          { from: tree, to: ROOT, isWritable: true },
          { from: open, to: OUT },
          { from: exchange, to: '/exchange', isWritable: true },
        ],
      },
    );
    if (!existsSync(join(exchange, 'events')) && output.startsWith('Error'))
      throw new JobError(`Java does not start the tests: ${output.split('\n')[0]}`, 'JAVA_HOME chooses another JDK.');
    const text = existsSync(join(exchange, 'events')) ? readFileSync(join(exchange, 'events'), 'utf8') : '';
    await rm(exchange, { recursive: true });
    return { events: text.split('\n').map((line) => line.split('\t')), isStuck: timedOut || exitCode === 124 };
  }

  /**
   * `requests` are classes or tests. `tree` is a writable copy of the built project. After a test that ends the process
   * it goes on with the others, unless it is told to `stopAtHang`.
   */
  async run(
    module: MavenModule,
    tree: string,
    classes: ClassFolders,
    requests: readonly string[],
    stopAtHang = false,
  ): Promise<JUnitResult[]> {
    const ended = new Map<string, JUnitResult>();
    const note = (one: JUnitResult): void => {
      const before = ended.get(one.id);
      ended.set(
        one.id,
        before
          ? {
              ...one,
              seconds: one.seconds + before.seconds,
              symptom: before.symptom ?? one.symptom,
              points: [...new Set([...before.points, ...one.points])],
            }
          : one,
      );
    };
    for (let [rest, turn] = [requests, 0]; rest.length > 0 && turn < MOST_STARTS; turn++) {
      const { events, isStuck } = await this.runOnce(module, tree, classes, [
        ...rest,
        ...[...ended.keys()].map((id) => `-${id}`),
      ]);
      for (const [kind, id = '', time, declaring = '', symptom = '', points = ''] of events)
        if (kind === 'end')
          note({
            id,
            declaring,
            seconds: Number(time) / 1000,
            symptom: symptomOf(symptom),
            points: points.match(/\d+/g)?.map(Number) ?? [],
          });
      const [kind, name = outermost(rest[0] ?? '')] = events.findLast(([first]) => first !== '') ?? [];
      if (kind === 'done') break;
      const id = kind === 'start' ? name : `${outermost(name)}#`;
      note({ id, declaring: outermost(id), seconds: 0, symptom: isStuck ? HANG : 'it ends the process', points: [] });
      const begun = events.flatMap(([first, each]) => (first === 'class' ? (each ?? []) : []));
      const finished = kind === 'start' ? begun.slice(0, -1) : [...begun, outermost(id)];
      rest = isStuck && stopAtHang ? [] : rest.filter((each) => !finished.includes(outermost(each)));
    }
    return [...ended.values()];
  }
}
