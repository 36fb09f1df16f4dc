const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

/** A signal ends the process at once, unless a job has asked for the chance to save its work. A second signal always does. */
export class Interruption {
  exitCode: number | undefined;
  private controller: AbortController | undefined;
  private notice = '';

  constructor() {
    for (const [name, code] of Object.entries(EXIT_CODES)) {
      process.on(name, () => {
        this.exitCode = code;
        if (!this.controller || this.controller.signal.aborted) process.exit(code);
        process.stderr.write(`\n${this.notice}\n`);
        this.controller.abort();
      });
    }
  }

  defer(notice = 'Interrupted. Saving what was found; interrupt again to stop at once.'): AbortSignal {
    this.notice = notice;
    this.controller = new AbortController();
    return this.controller.signal;
  }
}
