// The readers of docs, on text that is made of their tokens in any order.
import { expect, test } from 'vitest';
import { paragraphsOf } from '../../../src/contracts/docs/markup.js';
import { quotesIn } from '../../../src/contracts/docs/quotes.js';
import { holds } from '../../support/fuzzing.js';

test('the readers of docs give lines of the text', () => {
  const tokens = [
    ...'#*`|-=~.:[]() \n"\\'.split(''),
    '```',
    '.TP\n',
    '.SH ',
    '.nf\n',
    '\\fB',
    '@param ',
    '@return ',
    '.. c:function:: ',
    ':param x: ',
    'Returns ',
    'e.g.',
    'word',
    '\r\n',
  ];
  holds(tokens, (text) => {
    const found = [
      ...['a.md', 'a.3'].flatMap((file) => paragraphsOf(file, text)),
      ...quotesIn(text, { file: 'a.h', line: 1 }, 'own'),
    ];
    expect(found.filter(({ line }) => !(line >= 1 && line <= text.split('\n').length))).toEqual([]);
  });
});
