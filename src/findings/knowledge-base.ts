// All that is known of each function, in the format of the user's own file.
import { stringify } from 'smol-toml';
import { conditionText } from '../contracts/claims.js';
import { cite } from '../contracts/docs/quotes.js';
import { signatureOf } from '../program/api.js';
import type { Evidence } from '../program/contract.js';
import type { Ground } from '../program/ground.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import type { Rule } from '../relations/relation.js';
import { claimText, promiseKey } from '../search/oracles/oracle-set.js';
import type { ViolationLog } from '../search/oracles/violation-log.js';
import { evidenceFor, howOften, relationStatus } from './signs/rule.js';

export interface KnowledgeEntry {
  /** `use` is how to call the function, which has no syntax of its own. */
  readonly kind: 'use' | 'requires' | 'ensures' | 'relation';
  readonly text: string;
  readonly ground: Ground | 'guessed' | 'experiment';
  readonly evidence: string;
  /** Of a promise or relation: its key in the violation log. */
  readonly key?: string;
  readonly rule?: Rule;
  /** It was learned from calls that crashed or hung, so it may point at a fault. */
  readonly isFromFailure?: boolean;
}

export interface Learned {
  /** With the mined invariants. */
  readonly spec: ApiSpec;
  readonly rules: readonly Rule[];
  readonly violationLog: ViolationLog;
}

/** All other sources are guesses. */
const GROUND_OF: Partial<Record<Evidence['source'], KnowledgeEntry['ground']>> = {
  docs: 'documented',
  experiment: 'experiment',
  user: 'declared',
};

/** The topics that experiments learn from calls that returned. All others are learned from crashes and hangs. */
const HARMLESS_TOPICS = ['ownership', 'null', 'observes', 'success'];
const isFromFailure = ({ source, topic }: Pick<Evidence, 'source' | 'topic'>): boolean =>
  source === 'experiment' && !HARMLESS_TOPICS.includes(topic);

/** A condition that nothing else backs was learned from a crash. */
const CRASHED = { source: 'experiment', topic: '', detail: 'other values crashed' } as const;

function entry(kind: KnowledgeEntry['kind'], text: string, from: Evidence | typeof CRASHED): KnowledgeEntry {
  const [ground, evidence] = [GROUND_OF[from.source] ?? 'guessed', from.detail ?? `from the ${from.source}`];
  return { kind, text, ground, evidence, isFromFailure: isFromFailure(from) };
}

function ruleEntry(rule: Rule, violationLog: ViolationLog): KnowledgeEntry[] {
  const tally = violationLog.tally(rule.key);
  const { basis, doubt } = rule.support;
  const status = relationStatus(rule, tally);
  if (status === 'refuted' || (basis !== 'declared' && tally.held + tally.broken === 0)) return [];
  const remark = doubt ? ` Doubtful: ${doubt.reason}.` : status === 'confirmed' ? '' : ' Not confirmed.';
  const ground = basis === 'declared' ? basis : remark === '' ? 'relation' : 'guessed';
  const evidence = evidenceFor(rule, tally) + remark;
  return [{ kind: 'relation', text: rule.statement, ground, evidence, key: rule.key, rule }];
}

export function entriesOf({ rules, violationLog }: Learned, callable: Callable): KnowledgeEntry[] {
  const { contract, name } = callable;
  if (contract.unusable) {
    const text = `is never called: ${contract.unusable}`;
    return [
      { kind: 'use', text, ground: 'guessed', evidence: '', isFromFailure: contract.evidence.some(isFromFailure) },
    ];
  }
  const conditions = [...new Set(contract.requires.map((condition) => conditionText(callable, condition)))];
  const backing = (text: string): Evidence | undefined =>
    contract.evidence.find(({ topic, claim }) => topic === text || claim === `is kept to ${text}`);
  return [
    ...contract.evidence
      .filter((each) => !conditions.some((text) => backing(text) === each))
      .map((each) => entry('use', `${each.subject === 'call' ? 'the call' : each.subject} ${each.claim}`, each)),
    ...conditions.map((text) => entry('requires', text, backing(text) ?? CRASHED)),
    ...contract.ensures.map((promise): KnowledgeEntry => {
      const key = promiseKey(callable, promise);
      const source = [promise.quote && cite(promise.quote), promise.basis, promise.doubt].filter(Boolean).join(', ');
      return {
        kind: 'ensures',
        text: claimText(callable, promise),
        ground: promise.ground,
        key,
        evidence: violationLog.tallies.has(key) ? `${source}, held ${howOften(violationLog.tally(key))}` : source,
      };
    }),
    ...rules.filter(({ members }) => members[0] === name).flatMap((rule) => ruleEntry(rule, violationLog)),
  ];
}

const quoted = (text: string): string =>
  stringify({ a: Buffer.from(text).toString() })
    .trim()
    .slice('a = '.length);
const comment = (text: string): string => `# ${text.replace(/\p{Cc}/gu, ' ')}`;

function functionLines(learned: Learned, callable: Callable): string[] {
  if (callable.operation.kind !== 'call') return [];
  const entries = entriesOf(learned, callable).filter((each) => !each.isFromFailure);
  const list = (kind: KnowledgeEntry['kind']): string[] => {
    const own = entries.filter((each) => each.kind === kind).slice(0, 16);
    const rows = own.map(
      ({ text, ground, evidence }) =>
        `  { that = ${quoted(text)}, ground = "${ground === 'guessed' ? 'experiment' : ground}", evidence = ${quoted(evidence)} },`,
    );
    return own.length > 0 ? [`${kind} = [`, ...rows, ']'] : [];
  };
  const relation = ({ rule, ground, evidence, text }: KnowledgeEntry): string[] => {
    const lines = [
      '[[relations]]',
      `kind = "${rule?.relation}"`,
      `functions = [${rule?.members.map(quoted).join(', ')}]`,
      `evidence = ${quoted(evidence)}`,
    ];
    return [
      '',
      comment(text),
      ...(ground === 'guessed' || rule?.support.basis === 'tried' ? lines.map(comment) : lines),
    ];
  };
  return [
    '',
    `[functions.${/^\w+$/.test(callable.name) ? callable.name : quoted(callable.name)}]`,
    comment(signatureOf(callable.operation.source)),
    ...entries
      .filter(({ kind }) => kind === 'use')
      .map(({ text, ground, evidence }) => comment(`${text} [${ground}${evidence && `: ${evidence}`}]`)),
    ...list('requires'),
    ...list('ensures'),
    ...entries.filter(({ kind }) => kind === 'relation').flatMap(relation),
  ];
}

/** This text is committed, so it leaves out all that could show where a call crashes. */
export function printKnowledgeBase(learned: Learned): string {
  return [
    '# What Holdfast knows of this library. Each run writes this file anew.',
    "# To change or keep an entry, copy it to holdfast.contracts.toml in the library's folder, where it wins.",
    'format = 1',
    ...learned.spec.callables.flatMap((callable) => functionLines(learned, callable)),
    '',
  ].join('\n');
}
