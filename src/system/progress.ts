/** How a job tells what it is doing. */
export interface Progress {
  /** Something that is done, and stays on the screen. */
  note(line: string): void;
  /** What is going on now. The next status or note replaces it. */
  status(line: string): void;
}

export const SILENT: Progress = { note() {}, status() {} };
