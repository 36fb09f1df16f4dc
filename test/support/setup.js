import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Everything that the tests write, the build cache included, lies in one folder that is removed afterwards. */
export default function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-tests-')));
  process.env.HOLDFAST_TEST_ROOT = root;
  process.env.HOLDFAST_CACHE = join(root, 'cache');
  // The tests' servers are on loopback, where a developer's proxy cannot reach.
  process.env.no_proxy = `${process.env.no_proxy || process.env.NO_PROXY || 'localhost'},127.0.0.1`;
  return () => rmSync(root, { recursive: true, force: true });
}
