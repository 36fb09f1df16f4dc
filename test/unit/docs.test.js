import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/system/files.js';

const PAGES = [
  ...['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md'],
  ...readdirSync(packageFile('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const proseOf = (page) => readFileSync(packageFile(page), 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

const anchorsIn = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksIn = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path === '' ? page : join(dirname(page), path),
    anchor,
  }));

test('every link in the docs leads to a file, and to a heading in it', () => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(packageFile(target)) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
  expect(PAGES.flatMap(linksIn).filter(isBroken)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksIn('README.md').map(({ target }) => target);
  expect(PAGES.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([]);
});

test('every page or source file that a comment, a message or a page names is there', () => {
  const code = ['src', 'runtime', 'scripts'].flatMap((folder) =>
    readdirSync(packageFile(folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(ts|js|c|h)$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
  const named = /(?<![\w/.])(?:docs\/[\w/-]+\.md|src\/[\w/-]+\.ts|runtime\/[\w/-]+\.[ch]\b|test\/[\w/-]+\.test\.js)/g;
  const missing = [...code, ...PAGES].flatMap((file) =>
    ((file.endsWith('.md') ? proseOf(file) : readFileSync(packageFile(file), 'utf8')).match(named) ?? [])
      .filter((path) => !existsSync(packageFile(path)))
      .map((path) => `${file}: ${path}`),
  );
  expect(missing).toEqual([]);
});
