import { LIMITS } from '../program/limits.js';

/** A failure that the user can mend: its cause, what to do next, and the exit code. */
export class HoldfastError extends Error {
  constructor(
    message: string,
    readonly next: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

/** Wrong arguments or settings. */
export class UsageError extends HoldfastError {
  constructor(message: string, next: string) {
    super(message, next, 2);
  }
}

/** The job could not be done: toolchain, build, sandbox, or nothing to test. */
export class JobError extends HoldfastError {
  constructor(message: string, next: string) {
    super(message, next, 3);
  }
}

/** The queue or its workers failed, which says nothing of the project. */
export class QueueError extends JobError {}

export const fullDisk = (where: string): JobError =>
  new JobError(
    `The disk is full: ${where}`,
    'Free some room, perhaps with `holdfast cache --clear`, and run again. The earlier results are whole.',
  );

export const tooLargeText = (path: string, bytes: number): JobError =>
  new JobError(
    `${path} holds ${Math.ceil(bytes / 2 ** 20)} MiB, ` +
      `and the limit for a source or text file is ${LIMITS.textBytes / 2 ** 20} MiB.`,
    "Split it, or move it out of the library's folder.",
  );

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For the user: the cause and what to do next, or the trace of a fault that is Holdfast's own. */
export function explain(error: unknown): string {
  if (error instanceof HoldfastError) return `${error.message}\n${error.next}`;
  if (error instanceof Error && 'code' in error && (error.code === 'ENOSPC' || error.code === 'EDQUOT'))
    return explain(fullDisk(error.message));
  if (error instanceof Error && 'syscall' in error) return error.message;
  return `a fault in Holdfast itself. Please report it with this trace.\n${error instanceof Error ? error.stack : String(error)}`;
}
