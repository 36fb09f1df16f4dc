// A library that stops building in its usual way may still build in a plainer one. That must not pass for "all is well".
import { JobError } from '../system/errors.js';
import type { Library } from './library.js';

/** Throws if `system` built the library before and fails now. `when` words that earlier time, such as "in BASE". */
export function refuseFallback(library: Library, system: string | undefined, when: string): void {
  const failure = library.failures.find((each) => each.startsWith(`${system}:`));
  if (failure !== undefined && library.system !== system)
    throw new JobError(
      `The library built with ${system} ${when}, and now does not.\n  ${failure}`,
      `Mend that, or set build.system to "${library.system}" in holdfast.toml.`,
    );
}
