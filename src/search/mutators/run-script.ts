import { replaceArg } from '../../program/edit.js';
import type { Random } from '../../program/random.js';
import { nextId, text } from '../../program/sequence.js';
import { insertCall } from './insert-call.js';
import { type Mutator, rebuild } from './mutator.js';

const MOST_STATEMENTS = 11;
const opening = (statement: string | undefined): string | undefined => /^\w+/.exec(statement ?? '')?.[0].toLowerCase();

/** Picks one statement, some of those just before it, and the earlier ones that seem to define the names in them. */
function excerpt(random: Random, script: readonly string[], keywords: ReadonlySet<string>): string[] {
  const last = random.below(script.length);
  const chosen = new Set(Array.from({ length: random.between(1, 5) }, (_, back) => Math.max(0, last - back)));
  const names = new Set([...chosen].flatMap((at) => script[at]?.match(/[A-Za-z_]\w+/g) ?? []));
  for (const name of [...names].filter((each) => !keywords.has(each.toUpperCase())).slice(0, 6)) {
    const word = new RegExp(`\\b${name}\\b`);
    const mentions = script.slice(0, last).flatMap((statement, at) => (word.test(statement) ? [at] : []));
    // A script may define a name again, with the same keyword as the first time.
    const alike = mentions.filter((at) => opening(script[at]) === opening(script[mentions[0] ?? 0]));
    const start = mentions.indexOf((random.chance(0.5) ? alike[0] : random.pick(alike.slice(-2))) ?? -1);
    for (const at of mentions.slice(Math.max(0, start), start + random.between(1, 3)))
      if (chosen.size < MOST_STATEMENTS) chosen.add(at);
  }
  return [...chosen].sort((a, b) => a - b).flatMap((at) => script[at] ?? []);
}

const keywordSets = new WeakMap<readonly string[], ReadonlySet<string>>();

/** Repeats a call that takes text, with statements that follow each other in one of the project's files. */
export const runScript: Mutator = (context, steps) => {
  const { random, catalogue, hints } = context;
  const places = steps.flatMap((step, at) =>
    catalogue.spec
      .get(step.op)
      .contract.roles.flatMap((role, index) =>
        role.kind === 'bytes' &&
        (role.style === 'text' || role.style === 'data') &&
        /\w\W+\w/.test(step.args[index]?.kind === 'text' ? step.args[index].text : '')
          ? [{ step, at, index }]
          : [],
      ),
  );
  const [place, script] = [random.pick(places), random.pick(hints.scripts)];
  if (!place || !script) return insertCall(context, steps);
  const keywords = keywordSets.get(hints.keywords) ?? new Set(hints.keywords.map((word) => word.toUpperCase()));
  keywordSets.set(hints.keywords, keywords);
  const { step, at, index } = place;
  const statements = excerpt(random, script, keywords);
  const start = random.chance(0.8) ? steps.findIndex(({ op }) => op === step.op) : at;
  const first = nextId(steps);
  return rebuild(
    context,
    steps,
    start,
    steps.length,
    (builder) => {
      for (const [count, statement] of statements.entries())
        builder.keepOrMend({ ...replaceArg(catalogue.spec, step, index, text(statement)), id: first + count });
    },
    first + statements.length,
  );
};
