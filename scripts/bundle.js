// Joins the compiled modules behind each program of Holdfast's. Loading hundreds of files one by one costs each start half a second.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const PACKAGES = Object.keys({ ...dependencies, ...peerDependencies });
const PROGRAMS = {
  main: 'cli/main',
  baseline: 'evaluation/gym/judge/baseline',
  worker: 'search/worker',
  'worker-process': 'cli/worker/process-main',
  reader: 'source/reader-process',
};

await build({
  input: Object.fromEntries(Object.entries(PROGRAMS).map(([name, path]) => [name, `dist/${path}.js`])),
  platform: 'node',
  external: (id) => PACKAGES.some((name) => `${id}/`.startsWith(`${name}/`)),
  treeshake: { moduleSideEffects: 'no-external' },
  // As deep as the modules themselves, which find the package's files from their own place.
  output: { dir: 'dist/joined', format: 'esm', keepNames: true },
});
writeFileSync('dist/cli/main.js', "#!/usr/bin/env node\nimport '../joined/main.js';\n");
