// Runs slices on this machine's cores.
import { serialize } from 'node:v8';
import { executorOf } from '../distributed/tasks.js';
import type { Contracts } from '../program/contract.js';
import { JobError } from '../system/errors.js';
import { packageFile } from '../system/files.js';
import type { SliceExecutor, SliceSetup } from './slice.js';
import { SliceRunner } from './slice-runner.js';
import type { ThreadReply, ThreadTask } from './worker.js';

type SliceBackend = Pick<SliceExecutor, 'run' | 'close'>;

async function openThreads(setup: SliceSetup, cores: number): Promise<SliceBackend> {
  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: packageFile('dist/joined/worker.js'),
    teardown: 'close',
    workerData: setup,
    execArgv: [],
    // A batch lives until its results are in. With less room for new objects, each collection would copy it again.
    resourceLimits: { maxYoungGenerationSizeMb: 144 },
    // A thread starts with its first slice, and then keeps its harness and its optimised code to the end.
    ...{ minThreads: 0, maxThreads: cores, idleTimeout: 2 ** 31 - 1 },
    // An idle thread must go on handling the events of its harness process.
    useAtomics: false,
  });
  const serialized = new WeakMap<Contracts, Buffer>();
  return {
    async run({ slice, contracts }) {
      const bytes = serialized.get(contracts) ?? serialize(contracts);
      serialized.set(contracts, bytes);
      const reply = (await pool.run({ slice, contracts: bytes } satisfies ThreadTask)) as ThreadReply;
      if ('message' in reply) throw new JobError(reply.message, reply.next);
      return reply;
    },
    close: () => pool.destroy(),
  };
}

export async function localSlices(setup: SliceSetup, cores: number): Promise<SliceExecutor> {
  // A single core uses no thread, which would load and optimise the same code again.
  const backend = cores > 1 ? await openThreads(setup, cores) : new SliceRunner(setup);
  return executorOf({
    run: (task) => backend.run(task),
    close: () => backend.close(),
    cores: () => cores,
    width: () => cores + 1,
  });
}
