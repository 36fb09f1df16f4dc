// Installs Holdfast outside the checkout in both ways that the README gives, and runs the README's commands with what was installed.
// As root it does the second as an ordinary user. `node` is the first on the PATH.
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../dist/system/files.js';

const NOBODY = 65_534;
const IGNORED = /\/(node_modules|dist|holdfast-out|\.git)$/;
const GIT = 'git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false';
const COMMIT_ALL = `git init -q && git add -A && ${GIT} commit -qm Begin`;

const blocks = [...readFileSync(packageFile('README.md'), 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)].map(
  ([, text]) => text,
);
const lines = blocks.flatMap((text) => text.split('\n')).map((line) => line.replace(/\s+# .*/, ''));
const [fromTarball, fromGit] = [/^npm install.*npm pack --silent\)/, /^npm install.*git\+file:/].map((form) =>
  lines.find((line) => form.test(line)),
);
const commands = lines.filter((line) => /^(holdfast|git) /.test(line));
if (!fromTarball || !fromGit || commands.length === 0)
  throw new Error('README.md lacks a way to install, or commands to run.');

const home = mkdtempSync(join(tmpdir(), 'holdfast-installed-'));
chmodSync(home, 0o755);

async function tryWay(name, install, steps, uid) {
  const [own, source, library] = [name, `${name}/source`, `${name}/pantry`].map((path) => join(home, path));
  mkdirSync(own);
  cpSync(packageFile('examples/pantry'), library, { recursive: true });
  // The search is kept short by the settings, so that the commands stand as they are typed.
  writeFileSync(join(library, 'holdfast.toml'), '[search]\nruns = 1000\n');
  const env = {
    npm_config_prefix: own,
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_prefer_offline: 'true',
    PATH: `${own}/bin:${process.env.PATH}`,
  };
  if (name === 'git') cpSync(packageFile(''), source, { recursive: true, filter: (path) => !IGNORED.test(path) });
  if (uid !== undefined) {
    // The user fetches packages from where this one does.
    const { stdout: registry } = await execa('npm', ['config', 'get', 'registry']);
    Object.assign(env, {
      HOME: own,
      XDG_CACHE_HOME: '',
      npm_config_registry: registry,
      npm_config_cache: join(own, 'npm'),
      npm_config_userconfig: join(own, 'npmrc'),
    });
    await execa('chown', ['-R', `${uid}:${uid}`, own]);
  }
  const shell = async (command, cwd) => {
    const { exitCode, all } = await execa('bash', ['-c', command], {
      cwd,
      env,
      uid,
      gid: uid,
      reject: false,
      all: true,
    });
    // A search this short may find no witness.
    if (exitCode > Number(command.includes(' witness '))) throw new Error(`${command} ended with ${exitCode}:\n${all}`);
    console.log(`${name}: ${command}`);
  };
  await shell(COMMIT_ALL, library);
  if (name === 'git') await shell(COMMIT_ALL, source);
  await shell(install, name === 'git' ? source : packageFile(''));
  for (const command of steps) await shell(command, library);
  if (!existsSync(join(library, 'holdfast-out/suite/CMakeLists.txt'))) throw new Error('No suite was written.');

  // The library entry, with its types.
  const user = join(own, 'lib');
  const program = `import { check } from 'holdfast';\nconst failed: number = (await check({ folder: '../pantry' })).failed;\nif (failed !== 0) throw new Error('A test fails.');\n`;
  writeFileSync(join(user, 'user.mts'), program);
  await execa(
    process.execPath,
    [
      packageFile('node_modules/typescript/bin/tsc'),
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      'user.mts',
    ],
    { cwd: user },
  );
  await shell('node user.mjs', user);
}

try {
  const ways = await Promise.allSettled([
    tryWay('tarball', `${fromTarball}; status=$?; rm -f holdfast-*.tgz; exit $status`, commands),
    tryWay('git', fromGit, ['holdfast run'], process.getuid() === 0 ? NOBODY : undefined),
  ]);
  for (const { reason } of ways) if (reason) throw reason;
} finally {
  rmSync(home, { recursive: true, force: true });
}
