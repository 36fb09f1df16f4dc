import { spawnSync } from 'node:child_process';
import { findProgram } from '../dist/system/toolchain.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** A Chromium that starts: Ubuntu's package is a stub without its snap. HOLDFAST_CHROMIUM names the only one to consider. */
export function findChromium() {
  const chosen = process.env.HOLDFAST_CHROMIUM;
  return (chosen ? [chosen] : NAMES)
    .map((name) => (name.includes('/') ? name : findProgram(name)))
    .find((path) => path !== undefined && spawnSync(path, ['--version'], { timeout: 60_000 }).status === 0);
}
