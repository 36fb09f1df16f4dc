// Compiles a few sources of a module with javac, and runs its tests, both on Maven's class path.
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { firstError } from '../../../system/diagnostics.js';
import { freshFolder, writeFiles } from '../../../system/files.js';
import { writeTexts } from '../../source/files.js';
import type { Files } from '../../source/template.js';
import { HANG, HOME, OUT, ROOT, SLOW_SECONDS, type Unbuilt } from '../adapter.js';
import { type Jdk, QUICK } from './jdk.js';
import type { Module } from './modules.js';

export interface Ended {
  readonly id: string;
  readonly seconds: number;
  /** The class that declares its method. */
  readonly declaring: string;
  readonly symptom: string | undefined;
  readonly points: readonly number[];
}

/** Each test that hangs or ends the process costs another one. */
const MOST_STARTS = 40;
const OLDEST_LEVEL = 7;
export const outermost = (id: string): string => id.split(/[#$]/)[0] ?? '';

/** A report says what went wrong in the library, and nothing of the test. */
function symptomOf(text: string): string | undefined {
  if (text === '') return undefined;
  const [, chain = '', message = ''] = /^([^:]*): ?(.*)/.exec(text) ?? [];
  const thrown = chain.split('<').findLast((name) => !/Assertion|Comparison|MultipleFailures/.test(name));
  const [compared] = /expected: ?<.{0,60}?> but was: ?<.{0,60}?>/.exec(message) ?? [];
  if (/NullPointerException/.test(text)) return 'it throws NullPointerException';
  return thrown ? `it throws ${thrown}` : `it gives a wrong result${compared ? `: ${compared}` : ''}`;
}

export class Java {
  constructor(
    private readonly jdk: Jdk,
    private readonly home: string,
  ) {}

  /** Adds the classes to the folder `out`, where they also go before the module's own. */
  async compile(
    module: Module,
    files: Files,
    out: string,
    tree = join(this.home, 'source'),
  ): Promise<Unbuilt | undefined> {
    await mkdir(out, { recursive: true });
    const names = [...files].flatMap(([file, text]) => (file.endsWith('.java') && text !== '' ? file : []));
    if (names.length === 0) return undefined;
    const sources = await freshFolder(join(out, '..'), 'sources-');
    await writeTexts(sources, files);
    await writeFiles(sources, { list: names.map((name) => JSON.stringify(`./${name}`)).join('\n') });
    const encoding = [...files.values()].every((text) => isUtf8(Buffer.from(text, 'latin1'))) ? 'UTF-8' : 'ISO-8859-1';
    const level = String(Math.max(OLDEST_LEVEL, module.level));
    const { ok, output } = await this.jdk.run(
      'javac',
      [
        ...QUICK.map((flag) => `-J${flag}`),
        ...['-g', '-nowarn', '-implicit:none', '-encoding', encoding, '-source', level, '-target', level],
        ...['-d', OUT, '-cp', [OUT, ...module.classPath].join(':'), '@list'],
      ],
      {
        cwd: '/sources',
        mounts: [
          { from: this.home, to: HOME },
          { from: tree, to: ROOT },
          { from: sources, to: '/sources' },
          { from: out, to: OUT, isWritable: true },
        ],
      },
      600,
    );
    await rm(sources, { recursive: true });
    return ok ? undefined : { error: firstError(output.replace(/^\.\//gm, '')) };
  }

  private async runOnce(
    module: Module,
    tree: string,
    classes: string,
    requests: readonly string[],
  ): Promise<{ events: string[][]; isStuck: boolean }> {
    const talk = await freshFolder(join(classes, '..'), 'talk-');
    await writeFile(join(talk, 'requests'), requests.join('\n'));
    const cwd = join(ROOT, module.folder);
    const { exitCode, timedOut } = await this.jdk.run(
      'java',
      [
        ...QUICK,
        '-ea',
        '-Xmx1g',
        `-Dbasedir=${cwd}`,
        '-cp',
        [OUT, ...module.classPath].join(':'),
        module.runner ?? '',
        '/talk/requests',
        '/talk/events',
        String(2 * SLOW_SECONDS),
      ],
      {
        cwd,
        mounts: [
          { from: this.home, to: HOME },
          { from: tree, to: ROOT, isWritable: true },
          { from: classes, to: OUT },
          { from: talk, to: '/talk', isWritable: true },
        ],
      },
    );
    const text = existsSync(join(talk, 'events')) ? readFileSync(join(talk, 'events'), 'utf8') : '';
    await rm(talk, { recursive: true });
    return { events: text.split('\n').map((line) => line.split('\t')), isStuck: timedOut || exitCode === 124 };
  }

  /**
   * `requests` are classes or tests. `tree` is a writable copy of the built project. After a test that ends the process
   * it goes on with the others, unless it is told to `stopAtHang`.
   */
  async run(
    module: Module,
    tree: string,
    classes: string,
    requests: readonly string[],
    stopAtHang = false,
  ): Promise<Ended[]> {
    const ended = new Map<string, Ended>();
    const note = (one: Ended): void => {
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
