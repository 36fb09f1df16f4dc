// A worker's child processes. They run the tasks, so that the worker is free to renew its locks, and they know no
// password. Each keeps one setup open, and is chosen by it.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { JobData } from '../../distributed/job.js';
import { packageFile } from '../../system/files.js';
import type { FromProcess, JobOutcome, ToProcess } from './messages.js';

/** The only environment variables that a child gets. No key and no model is among them. */
const PASSED =
  /^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|JAVA_HOME|CMAKE_PREFIX_PATH|LD_LIBRARY_PATH|HOLDFAST_(CACHE|CACHE_SIZE|CLANG|SANDBOX|NO_DOWNLOADS))$/;
const IDLE_MS = 60_000;
const KILL_AFTER_MS = 1000;

export interface ProcessJob {
  readonly job: JobData;
  readonly skew: number;
  /** Undefined if the coordinator's store lacks it. */
  readonly payload: (id: string) => Promise<Uint8Array | undefined>;
  readonly signal: AbortSignal;
}

interface IdleProcess {
  readonly key: string;
  readonly child: ChildProcess;
  readonly timer: NodeJS.Timeout;
}

function end(child: ChildProcess): void {
  child.kill();
  setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS).unref();
}

/** Undefined if it was called off, or a payload is gone. */
function runIn(child: ChildProcess, { job, skew, payload, signal }: ProcessJob): Promise<JobOutcome | undefined> {
  return new Promise((resolve) => {
    const send = (message: ToProcess): void => void child.send(message, () => {});
    const settle = (outcome?: JobOutcome): void => {
      child.off('message', onMessage).off('exit', onDeath).off('error', onDeath);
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
    const onMessage = (message: FromProcess): void => {
      if (message.kind !== 'wanted') return settle(message);
      payload(message.id).then(
        (bytes) => (bytes ? send({ kind: 'payload', id: message.id, bytes }) : callOff()),
        callOff,
      );
    };
    child.on('message', onMessage).on('exit', onDeath).on('error', onDeath);
    signal.addEventListener('abort', callOff);
    send({ kind: 'job', job, skew });
  });
}

export class WorkerProcesses {
  /** The longest idle first. */
  private idle: IdleProcess[] = [];

  constructor(
    private readonly jobs: number,
    private readonly sandbox: string | undefined,
  ) {}

  private start(): ChildProcess {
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

  private take(matches: (each: IdleProcess) => boolean): ChildProcess | undefined {
    const found = this.idle.find(matches);
    this.idle = this.idle.filter((each) => each !== found);
    clearTimeout(found?.timer);
    return found?.child.connected ? found.child : undefined;
  }

  /** A child that finished its job is kept for the next task of the same setup. */
  async perform(processJob: ProcessJob): Promise<JobOutcome | undefined> {
    if (processJob.signal.aborted) return undefined;
    const key = `${processJob.job.kind} ${processJob.job.setup}`;
    const child = this.take((each) => each.key === key) ?? this.start();
    const outcome = await runIn(child, processJob);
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

  /** Ends the idle children, and waits for them. */
  async close(): Promise<void> {
    const children = this.idle.flatMap(({ child }) => this.take((each) => each.child === child) ?? []);
    for (const child of children) child.disconnect();
    await Promise.allSettled(children.map((child) => once(child, 'exit')));
  }
}
