// What the three commands of `holdfast gym` run and print.
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { buildGym } from '../evaluation/gym/build.js';
import type { GymBuildFlags } from '../evaluation/gym/build/request.js';
import { type EvalFlags, evaluate } from '../evaluation/gym/evaluate.js';
import { realism, type RealismOptions } from '../evaluation/gym/realism.js';
import type { GymBuildSummary } from '../evaluation/gym/results/build-summary.js';
import { asPercent, type TableRows, scoreRows, settingName, studyRows } from '../evaluation/gym/results/rows.js';
import { plural, printable } from '../program/words.js';
import { DEFAULT_OUT } from '../store/folder.js';
import { JobError } from '../system/errors.js';
import { shown, table } from './print/text.js';
import { type CommonFlags, perform, print } from './terminal.js';

const tabled = (rows: TableRows): string[] => [
  '',
  ...table(rows.map(([name = '', ...figures]) => [...figures, name].map(String))),
];
const listed = (title: string, counts: Readonly<Record<string, number>>): string[] => {
  const items = Object.entries(counts).map(([name, count]) => `${printable(name)} (${count})`);
  return items.length > 0 ? [`${title}: ${items.join(', ')}`] : [];
};

function shortcomings({ sites, by, refused, shortfall, asked }: GymBuildSummary): string[] {
  const types = (hasSites: boolean): string[] =>
    Object.keys(sites).filter((type) => !by.type[type] && (sites[type] !== 0) === hasSites);
  return [
    ...listed('Refused', refused),
    ...(types(false).length > 0 ? [`The tests reach no site for: ${types(false).join(', ')}`] : []),
    ...(types(true).length > 0 ? [`There are sites, but no case, for: ${types(true).join(', ')}`] : []),
    ...(shortfall ? [`There are fewer than the ${asked} that were asked for, since ${shortfall}.`] : []),
  ];
}

export async function gymBuildCommand(folder: string, flags: GymBuildFlags & CommonFlags): Promise<void> {
  const { out = DEFAULT_OUT } = flags;
  const summary = await perform({ name: 'gym build', folder, flags }, buildGym);
  const { cases, injections, acceptanceRate, casesPerCpuHour, by } = summary;
  const place = shown(join(out, 'cases'));
  if (cases > 0 || flags.json)
    print(
      flags,
      summary,
      [
        '',
        `${plural(cases, 'case')} in ${place}. Of ${plural(injections, 'injection')} ${asPercent(acceptanceRate)} gave one, at ${casesPerCpuHour} for each CPU-hour.`,
        ...[
          listed('Types', by.type),
          listed('Lengths', by.length),
          listed('Depths', by.depth),
          listed('Operators', by.operator),
        ].flat(),
        ...shortcomings(summary),
        '',
        `Next: score an agent with \`${quote(['holdfast', 'gym', 'eval', place])} --agent COMMAND\`.`,
      ].join('\n'),
    );
  if (cases === 0)
    throw new JobError(
      ['No case could be built.', ...shortcomings(summary)].join('\n'),
      'Other --types, --lengths or --depth may help, or tests that check more.',
    );
}

export async function gymEvalCommand(cases: string, flags: EvalFlags & CommonFlags): Promise<void> {
  const { out = DEFAULT_OUT } = flags;
  const summary = await perform({ name: 'gym eval', flags: { ...flags, cases } }, evaluate);
  const { validated, rate, interval, outcomes, by, settings, folder } = summary;
  const { detail } = Object.values(summary.results).find((each) => each.detail) ?? {};
  print(
    flags,
    summary,
    [
      '',
      `${validated} of ${plural(summary.cases, 'case')} validated: ${asPercent(rate)} (${interval.map(asPercent).join(' to ')})`,
      ...listed('Verdicts', outcomes),
      ...(validated === 0 && detail ? [`For example: ${printable(detail)}`] : []),
      ...Object.entries({ Type: by.type, Length: by.length, Depth: by.depth }).flatMap(([title, scores]) =>
        tabled(scoreRows(title, Object.entries(scores))),
      ),
      ...(settings.length > 1
        ? tabled(
            scoreRows(
              'Setting',
              settings.map((each) => [settingName(each.setting), each]),
            ),
          )
        : []),
      '',
      `The charts are in ${shown(join(out, 'report.html'))}, and the agent's tests and output in ${shown(join(out, folder))}`,
    ].join('\n'),
  );
}

export async function gymRealismCommand(
  cases: string,
  flags: RealismOptions['flags'] & CommonFlags & { readonly repo: string },
): Promise<void> {
  const study = await perform({ name: 'gym realism', flags: { ...flags, cases } }, realism);
  const { pairs, historical, unanswered, conclusion } = study;
  print(
    flags,
    study,
    [
      '',
      `Paired ${pairs.length} of ${plural(study.cases, 'case')} with ${plural(historical, 'past bug')} by size. ${plural(unanswered, 'question')} got no usable answer.`,
      ...tabled(studyRows(study)),
      '',
      conclusion,
    ].join('\n'),
  );
}
