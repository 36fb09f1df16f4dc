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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
