// What each build system implements. To add one, write a BuildSystem and list it in discover.ts and settings.ts.
import { type ParseEntry, parse } from 'shell-quote';
import { firstError } from '../../system/diagnostics.js';
import type { Finished } from '../../system/sandbox.js';
import type { Unit } from '../flags.js';
import type { BuildSystemName } from '../settings.js';

/** A fresh copy of the project, and a way to run its build tools in the sandbox. */
export interface BuildWorkspace {
  readonly root: string;
  /** The folder of the build files: the root, or one under it. */
  readonly top: string;
  /** An empty folder beside the copy. */
  readonly build: string;
  /** Where the user's own copy is. */
  readonly origin: string;
  readonly files: readonly string[];
  readonly options: readonly string[];
  /** The one library target that the user chose. */
  readonly target: string | undefined;
  /** Whether the code of the project's programs is wanted too. */
  readonly withPrograms: boolean;
  readonly jobs: number;
  readonly clang: string;
  run(command: readonly string[], cwd: string, env?: Record<string, string>): Promise<Finished>;
}

export interface Target {
  readonly name: string;
  readonly units: readonly Unit[];
  readonly libraries: readonly string[];
  /** Another of the targets depends on it. */
  readonly isNeeded?: boolean;
  readonly isProgram?: boolean;
}

export interface InstalledHeader {
  readonly file: string;
  readonly installedAs: string;
}

export interface Description {
  readonly targets: readonly Target[];
  /** Empty when the build does not say. */
  readonly installed: readonly InstalledHeader[];
}

export interface BuildSystem {
  readonly name: BuildSystemName;
  applies(files: readonly string[]): boolean;
  /** Configures and builds enough that generated files exist. Throws BuildFailure. */
  describe(workspace: BuildWorkspace): Promise<Description>;
}

export class BuildFailure extends Error {}

export function succeeded(result: Finished): Finished {
  if (result.ok) return result;
  throw new BuildFailure(result.timedOut ? 'the build did not end within 30 minutes' : firstError(result.output));
}

export function splitCommand(command: string): string[] {
  const word = (entry: ParseEntry): string[] =>
    typeof entry === 'string' ? [entry] : 'pattern' in entry ? [entry.pattern] : [];
  return parse(command, (name) => `$${name}`).flatMap(word);
}
