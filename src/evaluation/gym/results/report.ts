// report.html for the gym: the cases, each agent's scores with their intervals, and the study of realism.
import { plural } from '../../../program/words.js';
import { chartOf } from '../../../report/chart.js';
import { pageOf } from '../../../report/html.js';
import type { Section } from '../../../report/layout.js';
import { html, type Markup, visible } from '../../../report/markup.js';
import { save } from '../../../store/folder.js';
import type { StoredCase } from '../cases/case.js';
import { loadStudy, type RealismStudy } from '../realism/study.js';
import { allScores, type AgentScores } from './evaluation.js';
import { caseCounts, type ValidationRate } from './groups.js';
import { patchRows, type TableRows, scoreRows, settingName, studyRows } from './rows.js';

const TITLES = {
  type: 'Bug type',
  category: 'Category',
  length: 'Length of context',
  depth: 'Depth',
  project: 'Project',
  operator: 'Operator',
};
const LONGEST_LABEL = 24;

const titled = <T>(by: Partial<Record<string, T>>): [string, T][] =>
  Object.entries(TITLES).flatMap(([key, title]): [string, T][] => (by[key] === undefined ? [] : [[title, by[key]]]));

function table([heads = [], ...rows]: TableRows): Markup {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<div class="panel figures"><table><thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

async function scored(title: string, scores: readonly (readonly [string, ValidationRate])[]): Promise<Markup> {
  const points = scores.map(([, { rate, interval }], row) => ({ row, rate, low: interval[0], high: interval[1] }));
  const labelOf = (row: number): string => {
    const name = visible(scores[row]?.[0] ?? '');
    return name.length > LONGEST_LABEL ? `…${name.slice(-LONGEST_LABEL)}` : name;
  };
  const chart = await chartOf((Plot, width) => ({
    ...{ height: 50 + 24 * points.length, marginLeft: 160, marginRight: 24, marginBottom: 40 },
    ariaLabel: `The share of cases validated, by ${title.toLowerCase()}`,
    x: { label: 'validated, with the 95% interval', domain: [0, 1], tickFormat: '%', ticks: width / 160, grid: true },
    y: { label: null, type: 'band', tickSize: 0, tickFormat: labelOf },
    marks: [
      Plot.ruleY(points, { y: 'row', x1: 'low', x2: 'high', strokeWidth: 2, className: 'series' }),
      Plot.dot(points, { y: 'row', x: 'rate', fill: 'currentColor', r: 4, className: 'series' }),
    ],
  }));
  return html`${chart}${table(scoreRows(title, scores))}`;
}

async function agentSection({ setting, by, outcomes }: AgentScores, index: number): Promise<Section> {
  const parts = await Promise.all(titled(by).map(([title, scores]) => scored(title, Object.entries(scores))));
  return {
    ...{ id: `agent-${index}`, title: settingName(setting), shortTitle: `Setting ${index + 1}` },
    body: [table([['Verdict', 'Cases'], ...Object.entries(outcomes)]), parts],
  };
}

function casesSection(cases: readonly StoredCase[]): Section {
  const tables = titled(caseCounts(cases.map(({ record }) => record))).map(([title, counts]) =>
    table([[title, title === TITLES.operator ? 'Uses' : 'Cases'], ...Object.entries(counts)]),
  );
  return { id: 'cases', title: 'Cases', size: cases.length, body: [table(patchRows(cases)), tables] };
}

const studySection = (study: RealismStudy): Section => ({
  ...{ id: 'realism', title: 'Realism' },
  body: html`<p class="muted">${study.model} judged ${plural(study.pairs.length, 'pair')}. ${study.conclusion}</p>${table(studyRows(study))}`,
});

/** It shows all that the output folder holds about these cases. */
export async function saveGymReport(out: string, cases: readonly StoredCase[]): Promise<void> {
  const records = cases.map(({ record }) => record);
  const [scores, study] = [allScores(out, records), loadStudy(out)];
  const settings = scores.map((each) => [settingName(each.setting), each] as const);
  const sections = [
    ...(scores.length > 0 ? [{ id: 'settings', title: 'Scores', body: await scored('Setting', settings) }] : []),
    ...(await Promise.all(scores.map(agentSection))),
    casesSection(cases),
    ...(study ? [studySection(study)] : []),
  ];
  const header = html`<header class="column"><p class="muted">Holdfast report</p><h1>Gym</h1>
<p class="muted">${plural(cases.length, 'injected bug')} in ${plural(new Set(records.map(({ repo_id }) => repo_id)).size, 'project')}.</p></header>`;
  await save(out, 'report.html', pageOf('Gym · Holdfast report', header, sections));
}
