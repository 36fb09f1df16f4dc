import { withRunner } from '../../src/exec/harness/runner.js';
import { printKnowledgeBase } from '../../src/findings/knowledge-base.js';
import { EFFORT, openTriageContext, triage } from '../../src/findings/triage.js';
import { knownIds, retiredIds } from '../../src/findings/verdicts.js';
import { openSubject } from '../../src/pipeline/stages/analyze.js';
import { siteFor } from '../../src/pipeline/stages/build.js';
import { planFor } from '../../src/pipeline/stages/search.js';
import { OracleSet } from '../../src/search/oracles/oracle-set.js';
import { search } from '../../src/search/search.js';
import { folderWith, progress } from './projects.js';

/** Searches a library and triages what broke, without the time that a suite takes. */
export async function triaged(folder, flags, onJudged) {
  const subject = await openSubject({ folder, progress, flags: { jobs: '1', ...flags } });
  const { verdicts, choices, harness } = subject;
  const scratch = folderWith();
  const sites = {
    sanitized: await siteFor(subject, 'sanitized', scratch),
    optimized: await siteFor(subject, 'optimized', scratch),
  };
  const searched = await search(subject.spec, planFor(subject));
  const oracles = new OracleSet(searched.spec, choices);
  const request = {
    ...searched,
    sites,
    onJudged,
    purpose: 'finding',
    retired: retiredIds(verdicts),
    known: new Set(knownIds(verdicts)),
  };
  const lists = await withRunner(harness, (runner) =>
    triage(openTriageContext(oracles, runner, EFFORT.usual), request),
  );
  const crashed = searched.violationLog.groups().flatMap(([{ kind, key }]) => (kind === 'crash' ? key : []));
  return { ...lists, crashed, knowledgeBase: printKnowledgeBase({ ...searched, rules: oracles.rules }) };
}

export const about = (findings) => findings.map(({ kind, functions }) => `${kind} ${functions.join(' ')}`).sort();
