// A javac that stays running in the sandbox. A new one takes ten times as long over one file.
import { isUtf8 } from 'node:buffer';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { firstError } from '../../../../system/diagnostics.js';
import { JobError } from '../../../../system/errors.js';
import { readBytes } from '../../../../system/files.js';
import { decoded, writeTexts, type FileTexts } from '../../source/files.js';
import { HOME, type CompileFailure } from '../adapter.js';
import { type Jdk, FAST_START } from './jdk.js';
import type { MavenModule } from './modules.js';

const OLDEST_LEVEL = 7;
const SECONDS = 600;

export class JavacServer {
  private readonly folder = mkdtempSync(join(tmpdir(), 'holdfast-javac-'));
  private readonly child: ChildProcessWithoutNullStreams;

  /** `home` holds the clean build. */
  constructor(jdk: Jdk, home: string) {
    const mounts = [
      { from: home, to: HOME },
      { from: this.folder, to: '/work', isWritable: true },
    ];
    this.child = jdk.start(
      'java',
      [...FAST_START, '-Xmx1g', '-Xss8m', '-cp', `${HOME}/runner/0`, 'holdfast.Compiler'],
      {
        cwd: '/work',
        mounts,
      },
    );
    const { stdin, stdout, stderr } = this.child;
    stderr.resume();
    stdin.on('error', () => {});
    // It does not keep Holdfast alive, and ends with it.
    for (const each of [stdin, stdout, stderr]) if (each instanceof Socket) each.unref();
    this.child.unref();
    process.setMaxListeners(0).once('exit', () => rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 }));
  }

  get isAlive(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  private async status(): Promise<string | undefined> {
    const [timer, over] = [setTimeout(() => this.child.kill('SIGKILL'), SECONDS * 1000), new AbortController()];
    this.child.stdin.write('\n');
    const ended = once(this.child, 'exit', over).then(() => undefined);
    const answered = once(this.child.stdout, 'data', over).then(([chunk]) => String(chunk));
    return Promise.race([ended, answered]).finally(() => {
      clearTimeout(timer);
      over.abort();
    });
  }

  /** Compiles against the module's clean classes. Adds what it makes to the folder `out`. */
  async compile(module: MavenModule, sources: FileTexts, out: string): Promise<CompileFailure | undefined> {
    const { folder } = this;
    for (const name of ['sources', 'classes', 'errors']) await rm(join(folder, name), { recursive: true, force: true });
    await mkdir(join(folder, 'classes'));
    await writeTexts(join(folder, 'sources'), sources);
    const encoding = [...sources.values()].every((text) => isUtf8(Buffer.from(text, 'latin1')))
      ? 'UTF-8'
      : 'ISO-8859-1';
    const level = String(Math.max(OLDEST_LEVEL, module.level));
    const args = [
      ...['-g', '-nowarn', '-implicit:none', '-encoding', encoding, '-source', level, '-target', level],
      ...['-d', 'classes', '-cp', module.classPath.join(':'), ...[...sources.keys()].map((name) => `sources/${name}`)],
    ];
    await writeFile(join(folder, 'arguments'), args.map((arg) => JSON.stringify(arg)).join('\n'));
    const status = await this.status();
    if (status === undefined && !this.child.killed)
      throw new JobError(
        'The Java compiler ended by itself.',
        'It needs a whole JDK, and 1 GB of memory for each of --jobs.',
      );
    if (status?.trim() !== '0')
      return {
        error:
          firstError(decoded(readBytes(join(folder, 'errors'))).replace(/^sources\//gm, '')) || 'javac does not end',
      };
    await cp(join(folder, 'classes'), out, { recursive: true });
    return undefined;
  }
}
