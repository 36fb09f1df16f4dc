import { expect, test } from 'vitest';
import { chunkEnds, readProgram } from '../../../../src/llm/answers/program.js';
import { fenced } from '../../../support/model-server.js';
import { DOZEN, tariffContext } from '../../../support/tariff.js';

const context = await tariffContext();
const read = (answer) => readProgram(context, answer);

const BODY = 'tariff *plan = tariff_new(5);\ntariff_free(plan);';

test.each([
  ['a fence among prose', `Sure (here);\n${fenced(`int main(void) {\n${BODY}\nreturn 0;\n}`)}\nRun it with cc();`],
  ['no fence', `Here it is:\n#include "tariff.h"\nint main() {\n${BODY}\n}\nThat's all.`],
  ['an unclosed fence with CRLF', `\`\`\`cpp\r\nint main(int argc, char **argv) {\r\n${BODY}\r\nreturn 66;\r\n}`],
  ['bare statements', fenced(`#include <tariff.h>\n${BODY}`)],
  ['a function of another name', fenced(`void try_it(void) {\n${BODY}\n}\nint main(void) { try_it(); return 0; }`)],
  ['chatter', fenced(`int main() { puts("go"); ${BODY} }`)],
])('the program is found in %s', (_, answer) => {
  expect(read(answer).id).toBe(read(fenced(BODY)).id);
});

test('helpers before main are kept, whatever they return and with or without a fence', () => {
  const code = `tariff *make(int rate) {\n return tariff_new(rate);\n}\nint main(void) { tariff_free(make(1)); }`;
  for (const answer of [fenced(code), `Try this one:\n${code}\nDone.`])
    expect(read(answer).prelude[0].text).toMatch(/^static tariff \*make/);
});

test('chunks end at the step markers', () => {
  expect(chunkEnds(read(DOZEN))).toEqual([2, 4, 5]);
});

test('of several blocks, the last with a main is the program', () => {
  const [wrong, right] = ['tariff_new(1);', BODY].map((body) => fenced(`int main(void) {\n${body}\n}`));
  expect(read(`You had:\n${wrong}\nNow:\n${right}\nAnd then:\n${fenced(`${BODY}\n${BODY}\n${BODY}`)}`).id).toBe(
    read(right).id,
  );
});
