// A worker's child processes. They do the work, so that its own loop is free to renew its locks, and they know no password.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { JobData } from '../../distributed/job.js';
import { packageFile } from '../../system/files.js';
import type { FromProcess, JobOutcome, ToProcess } from './messages.js';

/** All that a hand gets of the environment. Keys and models are not among it. */
const PASSED =
  /^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|JAVA_HOME|CMAKE_PREFIX_PATH|LD_LIBRARY_PATH|HOLDFAST_(CACHE|CACHE_SIZE|CLANG|SANDBOX|NO_DOWNLOADS))$/;
const IDLE_MS = 60_000;
const LAST_WORDS_MS = 1000;

export interface Assignment {
  readonly order: JobData;
  readonly skew: number;
  /** Undefined if the coordinator's store lacks it. */
  readonly payload: (id: string) => Promise<Uint8Array | undefined>;
  readonly signal: AbortSignal;
}

interface Idle {
  readonly key: string;
  readonly child: ChildProcess;
  readonly timer: NodeJS.Timeout;
}

function end(child: ChildProcess): void {
  child.kill();
  setTimeout(() => child.kill('SIGKILL'), LAST_WORDS_MS).unref();
}

/** Undefined if it was called off, or a payload is gone. */
function assignmentFor(
  child: ChildProcess,
  { order, skew, payload, signal }: Assignment,
): Promise<JobOutcome | undefined> {
  return new Promise((resolve) => {
    const send = (message: ToProcess): void => void child.send(message, () => {});
    const settle = (outcome?: JobOutcome): void => {
      child.off('message', findDifferences).off('exit', onDeath).off('error', onDeath);
      signal.removeEventListener('abort', callOff);
      resolve(outcome);
    };
    const callOff = (): void => settle();
    const onDeath = (): void => {
      const message = `its process ended with ${child.signalCode ?? `status ${child.exitCode}`}`;
      settle({
        kind: 'failed',
        failure: { message, next: "See the worker's output, and whether it ran out of memory.", exitCode: 3 },
      });
    };
    const findDifferences = (message: FromProcess): void => {
      if (message.kind !== 'wanted') return settle(message);
      payload(message.id).then(
        (bytes) => (bytes ? send({ kind: 'payload', id: message.id, bytes }) : callOff()),
        callOff,
      );
    };
    child.on('message', findDifferences).on('exit', onDeath).on('error', onDeath);
    signal.addEventListener('abort', callOff);
    send({ kind: 'order', order, skew });
  });
}

export class WorkerProcesses {
  /** The longest idle first. */
  private idle: Idle[] = [];

  constructor(
    private readonly jobs: number,
    private readonly sandbox: string | undefined,
  ) {}

  private hire(): ChildProcess {
    const env = Object.entries({ ...process.env, HOLDFAST_SANDBOX: this.sandbox ?? process.env.HOLDFAST_SANDBOX });
    return fork(packageFile('dist/joined/worker-process.js'), [String(this.jobs)], {
      env: Object.fromEntries(env.filter(([name]) => PASSED.test(name))),
      execArgv: process.execArgv.filter((flag) => flag === '--no-opt'),
      // Ctrl-C is for the worker, which first gives its jobs back.
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    }).on('error', () => {});
  }

  private take(isMeant: (each: Idle) => boolean): ChildProcess | undefined {
    const found = this.idle.find(isMeant);
    this.idle = this.idle.filter((each) => each !== found);
    clearTimeout(found?.timer);
    return found?.child.connected ? found.child : undefined;
  }

  /** A hand that has done well is kept for the next task of its setup. */
  async perform(assignment: Assignment): Promise<JobOutcome | undefined> {
    if (assignment.signal.aborted) return undefined;
    const key = `${assignment.order.work} ${assignment.order.setup}`;
    const child = this.take((each) => each.key === key) ?? this.hire();
    const outcome = await assignmentFor(child, assignment);
    if (outcome?.kind !== 'done') end(child);
    else
      this.idle.push({
        key,
        child,
        timer: setTimeout(() => this.take((each) => each.child === child)?.disconnect(), IDLE_MS),
      });
    if (this.idle.length > 2 * this.jobs) this.take(() => true)?.disconnect();
    return outcome;
  }

  /** Dismisses those that are idle, and waits for them. */
  async close(): Promise<void> {
    const children = this.idle.flatMap(({ child }) => this.take((each) => each.child === child) ?? []);
    for (const child of children) child.disconnect();
    await Promise.allSettled(children.map((child) => once(child, 'exit')));
  }
}
