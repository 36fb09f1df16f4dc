import { dirname } from 'node:path';
import { openBubblewrap } from './bubblewrap.js';
import { isInside } from './files.js';
import type { Sandbox } from './sandbox.js';
import { findToolchain, type Toolchain } from './toolchain.js';

/** What every job needs of the computer that it runs on. */
export interface Machine {
  readonly toolchain: Toolchain;
  readonly sandbox: Sandbox;
  readonly jobs: number;
}

export async function openMachine(jobs: number): Promise<Machine> {
  const toolchain = await findToolchain();
  const prefix = dirname(toolchain.bin);
  const tools = isInside('/usr', prefix) ? [] : [toolchain.bin, dirname(toolchain.libclang), toolchain.resourceDir];
  return { toolchain, sandbox: await openBubblewrap(tools), jobs };
}
