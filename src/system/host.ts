import { JobError } from './errors.js';

export function refuseOtherHosts(): void {
  if (process.platform !== 'linux')
    throw new JobError(
      `Holdfast runs on Linux, whose sandbox it needs, and this is ${process.platform}.`,
      'On Windows use WSL 2, and on macOS a Linux container or virtual machine. The suites that it writes build anywhere.',
    );
}
