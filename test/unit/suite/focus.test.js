import { expect, it } from 'vitest';
import { titleOf } from '../../../src/source/index/facts.js';
import { focusOn } from '../../../src/suite/unit/focus.js';
import { fixture } from '../../support/projects.js';

/** Of test/libraries/depot: each method's name, its signature, its definition and its declaration. */
const methods = [
  ['depot::Desk::fee', '(const Parcel &) const', 'src/desk.cpp:7:11', 'src/desk.h:11'],
  ['depot::Desk::fee', '(int) const', 'src/desk.cpp:13:16', 'src/desk.h:13'],
  ['depot::Desk::ship', '(const Parcel &, Carrier &)', 'src/desk.cpp:18:23', 'src/desk.h:16'],
  ['depot::Desk::rebate', '(int)', 'src/desk.cpp:25:28', 'src/desk.h:20'],
  ['grams_per', '(const char *)', 'src/main.cpp:7:11', 'src/main.cpp:7'],
  ['depot::at_least', '(Number, Number)', 'src/parcel.h:19:19', 'src/parcel.h:19'],
  ['depot::Size::Size', '(int, int)', 'src/size.h:8:8', 'src/size.h:8'],
  ['depot::Size::longest', '() const', 'src/size.h:9:9', 'src/size.h:9'],
].map(([name, signature, definition, declaration]) => {
  const [[file, first, last], [header, line]] = [definition.split(':'), declaration.split(':')];
  const owner = /^\w+::\w+(?=::)/.exec(name)?.[0];
  return {
    ...{ name, signature, file, line: Number(first), firstLine: Number(first), lastLine: Number(last) },
    declared: { file: header, line: Number(line) },
    owner: owner && { name: owner },
    namespace: name.includes('::') ? 'depot' : '',
    form: name.endsWith('Size::Size') ? 'constructor' : owner ? 'method' : 'function',
  };
});
const titles = (typed) => focusOn(methods, typed, fixture('depot')).map(titleOf);

it.each([
  ['rebate', ['depot::Desk::rebate(int)']],
  ['Desk::fee(int)', ['depot::Desk::fee(int) const']],
  ['fee(const Parcel&)', ['depot::Desk::fee(const Parcel &) const']],
  ['fee(const depot::Parcel &parcel) const', ['depot::Desk::fee(const Parcel &) const']],
  ['fee(int grams)', ['depot::Desk::fee(int) const']],
  ['at_least<int>', ['depot::at_least(Number, Number)']],
  ['src/desk.cpp:14', ['depot::Desk::fee(int) const']],
  ['src/desk.h:11', ['depot::Desk::fee(const Parcel &) const']],
  ['Size', ['depot::Size::Size(int, int)', 'depot::Size::longest() const']],
  ['main.cpp', ['grams_per(const char *)']],
  ['at_least', ['depot::at_least(Number, Number)']],
])('the focus %s', (typed, expected) => {
  expect(titles(typed)).toEqual(expected);
});

it('a focus takes a folder or a namespace', () => {
  expect(titles('src')).toHaveLength(methods.length);
  expect(titles('depot')).toHaveLength(methods.length - 1);
});

it('a focus that is unclear lists the choices, or the nearest names', () => {
  expect(() => titles('fee')).toThrow(
    /any of 2:\n.*fee\(const Parcel &\) const +at src\/desk.cpp:7\n.*fee\(int\) const/,
  );
  expect(() => titles('Dsek::shipp')).toThrow(/nearest names:\n {2}depot::Desk::ship\n/);
  expect(() => titles('src/dsek.cpp')).toThrow(/nearest names:\n {2}src\/desk.cpp\n/);
});
