// A folder of src/ imports only from the rows below its own, and program/ does no I/O.
import { cruise } from 'dependency-cruiser';

const rows = [
  'cli',
  'evaluation',
  'pipeline',
  'report',
  'llm',
  'suite',
  'findings',
  'search',
  'relations',
  'emit',
  'contracts',
  'store',
  'distributed',
  'exec',
  'source',
  'build',
  'system',
  'program',
];
const within = (folders) => `^src/(${folders.join('|')})/`;

const forbidden = [
  ...rows.map((folder, index) => ({
    name: `${folder} imports only from the rows below it`,
    from: { path: within([folder]) },
    to: { path: '^src/', pathNot: within(rows.slice(index)) },
  })),
  { name: 'every folder has a row', from: { path: '^src/', pathNot: within(rows) }, to: {} },
  {
    name: 'program does no I/O',
    from: { path: '^src/program/' },
    to: { dependencyTypes: ['core'], pathNot: 'crypto' },
  },
  { name: 'no cycles', from: {}, to: { circular: true } },
].map((rule) => ({ ...rule, severity: 'error' }));

const { output } = await cruise(['src'], {
  validate: true,
  ruleSet: { forbidden },
  tsPreCompilationDeps: true,
  doNotFollow: { path: 'node_modules' },
});
const checked = output.modules.filter((module) => module.source.startsWith('src/')).length;
for (const { from, to, rule } of output.summary.violations) console.error(`${from} -> ${to}: ${rule.name}`);
console.log(`Folder rules: ${checked} modules checked, ${output.summary.violations.length} violations`);
process.exitCode = checked > 0 && output.summary.violations.length === 0 ? 0 : 1;
