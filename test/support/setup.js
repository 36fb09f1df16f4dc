import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Everything that the tests write, the build cache included, lies in one folder that is removed afterwards. */
export default function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-tests-')));
  process.env.HOLDFAST_TEST_ROOT = root;
  process.env.HOLDFAST_CACHE = join(root, 'cache');
  return () => rmSync(root, { recursive: true, force: true });
}
