// The transport to a coding agent: a run's requests stay open here until the agent answers them.
import { type ModelReply, type ModelRequest, type Transport, tokensIn } from '../../llm/client/transport.js';

export interface OpenPrompt extends ModelRequest {
  readonly id: string;
}

export class AgentTransport implements Transport {
  readonly name = 'agent';
  readonly identity = 'agent';
  private readonly open = new Map<string, { prompt: OpenPrompt; answer: (text: string) => void }>();
  private count = 0;

  get prompts(): OpenPrompt[] {
    return [...this.open.values()].map(({ prompt }) => prompt);
  }

  send(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const id = `prompt-${++this.count}`;
    return new Promise((resolve) => {
      const settle = (reply: ModelReply): void => {
        this.open.delete(id);
        resolve(reply);
      };
      const inputTokens = tokensIn(request.system + request.prompt);
      this.open.set(id, {
        prompt: { ...request, id },
        answer: (text) => settle({ kind: 'answer', text, inputTokens, outputTokens: tokensIn(text) }),
      });
      signal.addEventListener('abort', () => settle({ kind: 'unreachable', cause: 'the agent did not answer' }), {
        once: true,
      });
    });
  }

  /** Returns whether such a prompt was open. */
  answer(id: string, text: string): boolean {
    const found = this.open.get(id);
    found?.answer(text);
    return found !== undefined;
  }
}
