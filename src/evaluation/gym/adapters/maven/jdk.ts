// The JDK and Maven of this machine, inside the sandbox.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { cacheFolder } from '../../../../system/cache.js';
import { JobError } from '../../../../system/errors.js';
import { isInside } from '../../../../system/files.js';
import { type Confined, type Finished, runConfined, type Sandbox, start } from '../../../../system/sandbox.js';
import { findProgram } from '../../../../system/toolchain.js';

export const REPOSITORY = '/repository';
/** These runs are too short for the optimising compiler. */
export const FAST_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-Xshare:auto'];

function homeOf(program: string, named: string | undefined, remedy: string): string {
  const found = named && existsSync(join(named, 'bin', program)) ? join(named, 'bin', program) : findProgram(program);
  if (!found)
    throw new JobError(
      `A Maven project needs ${program}, which is not installed.`,
      `Install the Debian package ${remedy}.`,
    );
  return dirname(dirname(realpathSync(found)));
}

export class Jdk {
  readonly home = homeOf('javac', process.env.JAVA_HOME, 'default-jdk-headless');
  private readonly maven = homeOf('mvn', undefined, 'maven');
  /** Holdfast's own, so that the user's is never written. */
  readonly repository = join(cacheFolder(), 'maven');

  constructor(private readonly sandbox: Sandbox) {}

  /** `tool` is java, javac or mvn. Only Maven may write to the repository. */
  private confined(tool: string, args: readonly string[], job: Omit<Confined, 'command'>): Confined {
    const isMaven = tool === 'mvn';
    const settings = readdirSync('/etc').flatMap((name) => (/^(java|maven)/.test(name) ? join('/etc', name) : []));
    // The user's mirrors and proxies.
    const own = join(homedir(), '.m2/settings.xml');
    const hasOwn = isMaven && existsSync(own);
    return {
      ...job,
      command: [join(isMaven ? this.maven : this.home, 'bin', tool), ...(hasOwn ? ['--settings', own] : []), ...args],
      read: [
        ...settings,
        ...(hasOwn ? [own] : []),
        ...[this.home, this.maven].filter((path) => !isInside('/usr', path)),
      ],
      mounts: [{ from: this.repository, to: REPOSITORY, isWritable: isMaven }, ...(job.mounts ?? [])],
      env: { JAVA_HOME: this.home, LC_ALL: 'C.UTF-8', MAVEN_OPTS: FAST_START.join(' ') },
    };
  }

  run(tool: string, args: readonly string[], job: Omit<Confined, 'command'>): Promise<Finished> {
    return runConfined(this.sandbox, this.confined(tool, args, job));
  }

  start(tool: string, args: readonly string[], job: Omit<Confined, 'command'>): ReturnType<typeof start> {
    return start(this.sandbox.launch(this.confined(tool, args, job)));
  }
}
