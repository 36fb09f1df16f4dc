import type { Api, ApiClass, ApiFunction } from '../../../program/api.js';
import { pointee } from '../../../program/api.js';
import { LONG } from '../../../program/c-types.js';
import type { HeaderSet } from '../header-set.js';
import type { Linker } from '../linker.js';
import { readProperties } from '../properties.js';
import { Classes } from './classes.js';
import { declaredFunctions } from './declared.js';
import { cppFunctions, declared, leftOut, whyLeftOut } from './functions.js';
import { Helpers } from './helper.js';
import { freeFunctions, membersOf } from './members.js';
import { CALLABLE, recorderFor, recordingCallable } from './recorder.js';
import { STANDARD_EXCEPTIONS, standardType } from './standard.js';
import { Templates } from './templates.js';
import { CppTypes } from './types.js';
import { childrenOf } from '../../cursors.js';
import { CursorKind } from '../../kinds.js';
import type { Cursor } from '../../libclang.js';

const classOf = ({ result }: ApiFunction): string => result.cpp?.spelling ?? '';

/** A recording subclass for each interface that the library takes and never returns, and so leaves to its user. */
function recorders(
  types: CppTypes,
  classes: Classes,
  functions: readonly ApiFunction[],
): [string, ApiFunction, ...ApiFunction[]][] {
  const recordOf = (type: ApiFunction['result']): string[] => {
    const target = pointee(type);
    return target?.kind === 'record' ? [target.name] : target ? recordOf(target) : [];
  };
  const taken = functions.flatMap(({ form, params }) =>
    params
      .slice(form === 'method' ? 1 : 0)
      .flatMap(({ type }) => (pointee(type)?.kind === 'record' ? recordOf(type) : [])),
  );
  const given = new Set(
    functions
      .filter(({ form }) => form !== 'constructor')
      .flatMap(({ result, params }) => [
        result,
        ...params.flatMap(({ type }) => (pointee(type)?.kind === 'pointer' ? [type] : [])),
      ])
      .filter((type) => pointee(type)?.isConst === false)
      .flatMap(recordOf),
  );
  return [...new Set(taken)].flatMap((name): [string, ApiFunction, ...ApiFunction[]][] => {
    const [recorder, ...others] = given.has(name) ? [] : recorderFor(types, classes, name);
    return recorder ? [[name, recorder, ...others]] : [];
  });
}

/** For each class that has a const `begin` and `end`: a count of its items, which walks its iterators. */
function walkers(functions: readonly ApiFunction[]): ApiFunction[] {
  const ownersOf = (name: string): string[] =>
    functions.flatMap(({ pattern, params: [self], owner }) =>
      pattern === `$0.${name}()` && self && pointee(self.type)?.isConst ? (owner ?? []) : [],
    );
  const ends = ownersOf('end');
  return ownersOf('begin')
    .filter((owner) => ends.includes(owner))
    .map((owner) => new Helpers(owner).accessor('distance', 'std::distance($0.begin(), $0.end())', LONG));
}

/** Reads a C++ API as the C-like one that stands for it. */
export function readCpp(
  headers: HeaderSet,
  linker: Linker,
): Pick<Api, 'functions' | 'declared' | 'leftOut' | 'records' | 'typedefs' | 'cpp' | 'properties' | 'identifiers'> {
  const { clang } = headers;
  const types = new CppTypes(clang);
  const templates = new Templates(headers, types);
  templates.chooseClasses();
  const classes = new Classes(headers, types);
  const members = [
    ...freeFunctions(headers),
    ...[...classes.entries].flatMap(([name, entry]) => membersOf(clang, entry, name)),
  ];
  const ordinary = members
    .filter(({ cursor }) => cursor.kind !== CursorKind.functionTemplate)
    .map((member) => ({ resolved: declared(types, member), reason: whyLeftOut(types, member, linker) }));
  const judged = [
    ...ordinary,
    ...templates.resolve(members).map((resolved) => ({ resolved, reason: whyLeftOut(types, resolved.member) })),
  ];
  const accepted = judged.flatMap(({ resolved, reason }) => (reason === undefined ? [resolved] : []));
  const { forms, refused: unsafe } = cppFunctions(types, accepted);
  const functions = forms.map(([, form]) => form);
  const refused = [
    ...unsafe,
    ...judged.flatMap(({ resolved, reason }) => (reason === undefined ? [] : [[resolved.member, reason] as const])),
  ];
  const everyFunction = declaredFunctions(headers, {
    ...{ forms, refused },
    members: [...members, ...templates.members],
    accepted: accepted.map(({ member }) => member),
  });

  const ofProperties = readProperties(headers, types);
  const helpers: ApiFunction[] = [];
  const known: ApiClass[] = [];
  const declaresStreams = headers.entries.some(({ name }) => name === 'iosfwd');
  const includes = new Set(['stdexcept', 'string', 'utility', ...(declaresStreams ? ['sstream'] : [])]);
  const hasMutable = (cursor: Cursor): boolean =>
    childrenOf(clang, cursor, CursorKind.field).some((field) => clang.query('CXXField_isMutable', field));
  for (const [name, { cursor, file }] of classes.entries) {
    const bases = classes.basesOf(clang.typeOf(cursor)).map((base) => types.nameOf(base));
    known.push({ name, file, bases, hasMutable: hasMutable(cursor) });
  }
  for (const [name, { entry }] of templates.classes)
    known.push({ name, file: entry.file, bases: [], hasMutable: hasMutable(entry.cursor) });
  for (const [name, entry] of [
    ...classes.entries,
    ...[...templates.classes].map(([each, { entry: own }]) => [each, own] as const),
  ]) {
    if (types.plain.has(name)) continue;
    const isTemplate = templates.classes.has(name);
    if (isTemplate || classes.isDeletable(clang.typeOf(entry.cursor)))
      helpers.push(new Helpers(name).deleter(), ...classes.implicit(name, entry, !isTemplate));
  }
  const recorded = recorders(types, classes, functions);
  for (const [name, recorder, ...others] of recorded) {
    helpers.push(recorder, ...others, new Helpers(classOf(recorder)).deleter());
    known.push({
      name: classOf(recorder),
      bases: [name, ...(known.find((each) => each.name === name)?.bases ?? [])],
      isRecorder: true,
    });
  }
  // Only its user defines a pure function of an interface that no class of the library implements.
  const isUsers = ({ isPure, owner }: ApiFunction): boolean =>
    isPure === true &&
    recorded.some(([name]) => name === owner) &&
    known.every(({ bases, isRecorder }) => isRecorder || !bases.includes(owner ?? ''));
  helpers.push(...walkers(functions));
  if ([...functions, ...helpers].some(({ pattern }) => /std::(next|distance)/.test(pattern ?? '')))
    includes.add('iterator');
  // The map grows during the loop, with the types that a standard type's helpers mention in turn.
  for (const [name, mention] of types.mentioned) {
    const standard = mention.isStandard ? standardType(types, name, mention) : undefined;
    const isOthers = name !== 'FILE' && !classes.entries.has(name) && !standard?.classes;
    helpers.push(
      ...(standard?.helpers ?? []),
      ...(name === CALLABLE ? [recordingCallable()] : []),
      ...(isOthers && classes.isDeletable(mention.type) ? [new Helpers(name).deleter()] : []),
    );
    known.push(...(standard?.classes ?? []));
    if (standard) includes.add(standard.header);
  }
  const thrown = known.filter(
    ({ name, bases }) => bases.includes('std::exception') || /(exception|error)$/i.test(name),
  );
  return {
    ...ofProperties,
    functions: functions.filter((each) => !isUsers(each)),
    declared: everyFunction.filter(({ name }) => !functions.some((each) => each.name === name && isUsers(each))),
    leftOut: [
      ...refused.map(([member, reason]) => leftOut(member, reason)),
      ...functions
        .filter(isUsers)
        .map(({ name, file, line }) => ({ name, file, line, reason: 'only its user defines it' })),
      ...everyFunction.flatMap(({ name, file, line, reason }) =>
        reason === undefined || refused.some(([member]) => member.file === file && member.line === line)
          ? []
          : { name: name.replace(/(?<!operator)\(.*/, ''), file, line, reason },
      ),
    ],
    records: classes.records(),
    typedefs: [...types.aliases].map(([spelling, name]) => ({ name, spelling })),
    cpp: {
      classes: known,
      helpers: [...new Map(helpers.map((each) => [each.name, each])).values()].filter(
        ({ name, result, params }) =>
          !functions.some((each) => each.name === name) &&
          [result, ...params.map(({ type }) => type)].every(({ kind }) => kind !== 'other'),
      ),
      exceptions: [
        ...thrown.sort((a, b) => b.bases.length - a.bases.length).map(({ name }) => name),
        ...STANDARD_EXCEPTIONS,
      ],
      includes: [...includes].sort(),
    },
  };
}
