// Injects by a model or by an agent's command, and transforms by a model, where the built-in ways are not to be used.
import { lineAt } from '../../../program/text-edit.js';
import type { Client } from '../../../llm/client/client.js';
import type { Fields } from '../../../llm/client/template.js';
import { JobError } from '../../../system/errors.js';
import { asBytes } from '../../../system/files.js';
import type { Progress } from '../../../system/progress.js';
import { runAgent } from '../agent.js';
import type { OpenedProject } from '../cases/project.js';
import { decoded, readSource, type FileTexts } from '../source/files.js';
import type { Transformer } from './transform.js';
import type { InjectionSetup, Injector } from './case-builder.js';
import type { ExecutionContexts } from './contexts.js';
import type { CaseProvenance } from './describe.js';
import type { CaseRequest } from './request.js';
import { placeOf } from './version.js';

/** The lines of code that a model is shown around a place. */
const AROUND = { before: 15, after: 70 };
const EDIT = /^<{5,} ?OLD *\n([^]*?)^={5,} *\n([^]*?)^>{5,} ?NEW/gm;

function excerptOf(text: string, line: number, lastLine = line + AROUND.after): string {
  return decoded(text)
    .split('\n')
    .slice(Math.max(0, line - 1 - AROUND.before), lastLine)
    .join('\n');
}

/** Applies the OLD/NEW blocks of an answer. An old text matches whatever its spacing, nearest to `line`. Gives the new text, or what is wrong. */
export function withEdits(text: string, answer: string, line: number): { text: string } | string {
  const edits = [...asBytes(answer.replaceAll('\r\n', '\n')).matchAll(EDIT)];
  if (edits.length === 0) return 'the answer holds no edit';
  let result = text;
  for (const [, old = '', fresh = ''] of edits) {
    const words = old.match(/[^ \t\n]+/g)?.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')) ?? [];
    const [gap, within] = [(index: number): number => Math.abs(lineAt(result, index) - line), words.join('\\s+')];
    const [found] =
      within === '' ? [] : [...result.matchAll(new RegExp(within, 'g'))].sort((a, b) => gap(a.index) - gap(b.index));
    if (!found) return `this is not in the file: ${decoded(old).trim().slice(0, 200)}`;
    result =
      result.slice(0, found.index) +
      fresh.replace(/^[ \t\n]+|[ \t\n]+$/g, '') +
      result.slice(found.index + found[0].length);
  }
  return result === text ? 'the edits change nothing' : { text: result };
}

/** Throws once the model can give no more answers. That ends the build, which keeps the cases that it has. */
async function ask(client: Client, task: string, fields: Fields): Promise<string | undefined> {
  const answer = await client.ask({ tier: 'strong', slot: [task, fields], compose: () => ({ task, fields }) });
  if (answer !== undefined || client.isOpen) return answer;
  throw new OutOfAnswers(
    client.lost?.cause ?? (client.budget.spent ? `its budget of ${client.budget.spent} is spent` : 'it is offline'),
  );
}

export class OutOfAnswers extends JobError {
  constructor(cause: string) {
    super(`the model gives no more answers: ${cause}`, 'Run the command again to go on.');
  }
}

function injectorByModel(client: Client, { project }: OpenedProject): Injector {
  return async ({ specification: { title, description }, target: { name, file, line, routine } }, complaints) => {
    const text = readSource(project.root, file);
    const code = excerptOf(text, line, routine && lineAt(text, routine.node.end));
    const earlier = complaints.map((each) => `- ${each}`).join('\n');
    const answer = await ask(client, 'gym-inject', { title, description, name, file, code, earlier });
    const edited = answer === undefined ? 'the model gave no whole answer' : withEdits(text, answer, line);
    return typeof edited === 'string' ? edited : new Map([[file, edited.text]]);
  };
}

function transformerByModel(client: Client, { project }: OpenedProject): Transformer {
  return async (version, { id, title, description }) => {
    const { file, line } = placeOf(version, project.root);
    const [buggy = '', clean = readSource(project.root, file)] = [version.buggy.get(file), version.twin.get(file)];
    const fields = {
      title,
      description,
      file,
      code: excerptOf(buggy, line - AROUND.before),
      mended: excerptOf(clean, line - AROUND.before),
    };
    const [change = '', fix = ''] = (await ask(client, 'gym-transform', fields))?.split(/^\W*MEND\W*$/m) ?? [];
    const next = withEdits(buggy, change, line);
    const twin = typeof next === 'string' ? next : withEdits(next.text, fix, line);
    if (typeof next === 'string' || typeof twin === 'string') return undefined;
    const having = (files: FileTexts, text: string): FileTexts => new Map([...files, [file, text]]);
    return {
      buggy: having(version.buggy, next.text),
      twin: having(version.twin, twin.text),
      operators: [...version.operators, id],
    };
  };
}

function injectorByAgent(command: string, seconds: number, { project }: OpenedProject): Injector {
  return async ({ specification: { id, title, category, description }, target: { name, file, line } }, complaints) => {
    const task = { bug: { id, title, category, description }, function: name, location: `${file}:${line}`, complaints };
    const { changed, added } = await runAgent({ command, seconds, task, root: project.root, files: new Map() });
    if (changed.size > 0) return changed;
    return added.size > 0 ? 'the command only added files' : 'the command changed no file';
  };
}

interface InjectorChoice {
  readonly opened: OpenedProject;
  readonly contexts: ExecutionContexts;
  readonly request: CaseRequest;
  readonly client: Client | undefined;
  readonly progress: Progress;
}

/** Decides who injects and who transforms, and the depths that they can reach. */
export function chooseInjectors({
  opened,
  contexts,
  request,
  client,
  progress,
}: InjectorChoice): Pick<InjectionSetup, 'injector' | 'transformer' | 'depths'> & { provenance: CaseProvenance } {
  const { agent, byModel } = request;
  const injecting = byModel.includes('injection') ? client : undefined;
  const transforming = byModel.includes('transformation') ? client : undefined;
  const isParsed = contexts.routines.length > 0;
  if (!isParsed && !injecting && !agent)
    throw new JobError(
      'The built-in bugs are for Java, C and C++, and the project has none of those.',
      'Inject with --model or --agent.',
    );
  const isFlat = !isParsed && !transforming && !request.hasOwnDepths;
  if (isFlat) progress.note('Only a model can transform this language, so the cases have depth 0');
  return {
    depths: isFlat ? [0] : request.depths,
    injector: agent
      ? injectorByAgent(agent.command, agent.seconds, opened)
      : injecting && injectorByModel(injecting, opened),
    transformer: transforming && transformerByModel(transforming, opened),
    provenance: {
      injected_by: agent ? 'agent' : (injecting?.transports.strong.name ?? 'built-in'),
      transformed_by: transforming?.transports.strong.name ?? 'built-in',
    },
  };
}
