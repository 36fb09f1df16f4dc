// A reasoning model may write its thoughts into the answer, between <think> and </think>.

const hasOddQuotes = (text: string): boolean => text.replace(/\\.|'"'|[^"]/g, '').length % 2 === 1;

/** A string literal opens before the place and closes after it, on one line. A stray quote in prose does only the first. */
function isInLiteral(text: string, index: number): boolean {
  if (!hasOddQuotes(text.slice(text.lastIndexOf('\n', index) + 1, index))) return false;
  const [rest = ''] = text.slice(index).split('\n', 1);
  return hasOddQuotes(rest) || hasOddQuotes(rest.replace(/\s\/[/*].*/, ''));
}

/** Many chat templates open the tag in the prompt, so all that comes before a lone </think> is thought too. */
export function withoutThinking(answer: string): string {
  let [said, from, isThinking] = ['', 0, false];
  for (const { 0: tag, index } of answer.matchAll(/<\/?think>/g)) {
    if (isInLiteral(answer.slice(from), index - from)) continue;
    if (!isThinking) said = tag === '<think>' ? said + answer.slice(from, index) : '';
    [from, isThinking] = [index + tag.length, tag === '<think>'];
  }
  if (from === 0) return answer;
  return (isThinking ? said : said + answer.slice(from)).replace(/^\s*\n/, '');
}
