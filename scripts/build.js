// Installs the npm packages and compiles src/, each only when it is out of date. Needs nothing but Node.
import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (process.platform !== 'linux') {
  console.error(
    `Holdfast runs on Linux, and this is ${process.platform}. Use WSL 2, or a Linux container or virtual machine.`,
  );
  process.exit(3);
}

const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

function run(command, args) {
  // Standard output stays clear, because `npm pack` prints the tarball's name there.
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// An installed package has no sources: it comes compiled.
if (existsSync('src')) {
  if (
    !existsSync('node_modules/typescript') ||
    changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')
  ) {
    console.error('Installing npm packages');
    run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--no-dry-run', '--no-global', '--ignore-scripts']);
  }
  const inputs = [
    'tsconfig.json',
    'src',
    ...readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => `src/${file}`),
  ];
  if (inputs.some((file) => changedAt(file) > changedAt('dist/.built'))) {
    console.error('Compiling Holdfast');
    rmSync('dist', { recursive: true, force: true });
    run(process.execPath, ['node_modules/typescript/bin/tsc']);
    for (const grammar of ['tree-sitter-c', 'tree-sitter-cpp', 'tree-sitter-java']) {
      copyFileSync(`node_modules/${grammar}/${grammar}.wasm`, `dist/${grammar}.wasm`);
      copyFileSync(`node_modules/${grammar}/LICENSE`, `dist/${grammar}.LICENSE`);
    }
    run(process.execPath, ['scripts/bundle.js']);
    chmodSync('dist/cli/main.js', 0o755);
    writeFileSync('dist/.built', '');
  }
}
