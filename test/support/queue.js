// Holdfast's processes for the tests of --queue. They are too short to earn back what V8's optimiser costs.
import * as processes from '../../src/evaluation/measure/processes.js';

const node = ['--no-opt'];

export const { freePort, startRedis } = processes;
export const startHoldfast = (args, env) => processes.startHoldfast(args, { node, env });
export const startWorker = (url, cache, env) => processes.startWorker(url, cache, { node, env });
