// A reasoning model may write its thoughts into the answer, between <think> and </think>.

/** A string literal is matched too, so that a tag inside one is left alone. */
const TAG = /"(?:[^"\\\n]|\\.)*"|<\/?think>/g;

/** Many chat templates open the tag in the prompt, so all that comes before a lone </think> is thought too. */
export function withoutThinking(answer: string): string {
  let [said, from, isThinking] = ['', 0, false];
  for (const { 0: tag, index } of answer.matchAll(TAG)) {
    if (tag.startsWith('"')) continue;
    if (!isThinking) said = tag === '<think>' ? said + answer.slice(from, index) : '';
    [from, isThinking] = [index + tag.length, tag === '<think>'];
  }
  if (from === 0) return answer;
  return (isThinking ? said : said + answer.slice(from)).replace(/^\s*\n/, '');
}
