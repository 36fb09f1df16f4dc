// The readers of docs, on text that is made of their tokens in any order.
import fc from 'fast-check';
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
      ...quotesIn(text, { file: 'a.h', line: 1 }, 'own').flatMap(({ quotes }) => quotes),
    ];
    expect(found.filter(({ line }) => !(line >= 1 && line <= text.split('\n').length))).toEqual([]);
  });
});

test('any text is cut into sentences that lie within it', () => {
  const pieces = [
    '@param ',
    '@return',
    '\n',
    '\n\n',
    '. ',
    '```',
    '.TP\n',
    '# ',
    '| ',
    '`',
    'word',
    ' ',
    '---\n',
    '\\f',
    ':',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, fc.constantFrom('a.md', 'a.rst', 'a.3'), (text, file) => {
      for (const { quotes } of quotesIn(text, { file, line: 1 }, 'own'))
        for (const quote of quotes) {
          expect(quote.line).toBeLessThanOrEqual(text.split('\n').length);
          expect(quote.text).toMatch(/^[^\n]+$/);
        }
    }),
    { seed: 1 },
  );
});
