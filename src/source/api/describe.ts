// The output of `holdfast api`.
import {
  type Api,
  type ApiFunction,
  type ApiRecord,
  type ConstantGroup,
  declare,
  type Place,
  signatureOf,
} from '../../program/api.js';

const at = ({ file, line }: Place): string => `${file}:${line}`;

function describeFunction(each: ApiFunction): string[] {
  const { doc, form, deprecated } = each;
  const notes = [at(each), ...(form === 'function' ? [] : [form]), ...(deprecated ? ['deprecated'] : [])];
  const documentation = doc
    ? [
        `${doc.shared ? 'shares the comment at' : 'documented at'} ${at(doc)}`,
        ...doc.text.split('\n').map((line) => `| ${line}`.trimEnd()),
      ]
    : [];
  return [`${signatureOf(each)}  (${notes.join(', ')})`, ...documentation.map((line) => `    ${line}`), ''];
}

function describeRecord(record: ApiRecord): string[] {
  return [
    `${record.spelling}  (${at(record)}${record.fields ? '' : ', opaque'})`,
    ...(record.fields ?? []).map(({ name, type }) => `    ${declare(type, name)}`),
  ];
}

function describeGroup(group: ConstantGroup): string[] {
  return [
    `${group.form === 'enum' ? `enum ${group.name}` : group.form}  (${at(group)})`,
    ...group.members.map(({ name, value }) => `    ${name} = ${value}`),
  ];
}

export function describeApi(api: Api): string {
  const sections: [string, readonly string[]][] = [
    ['Headers', api.includes],
    [
      `Functions (${api.declared.filter(({ forms }) => forms.length > 0).length})`,
      api.functions.flatMap(describeFunction).slice(0, -1),
    ],
    ['Left out', api.leftOut.map((each) => `${each.name}  (${at(each)}): ${each.reason}`)],
    ['Records', api.records.flatMap(describeRecord)],
    [
      'Constants',
      [
        ...api.constants.flatMap(describeGroup),
        ...api.strings.map(({ name, value }) => `${name} = ${JSON.stringify(value)}`),
      ],
    ],
    ['Typedefs', api.typedefs.map(({ name, spelling }) => `${name} = ${spelling}`)],
  ];
  return sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines.map((line) => line && `  ${line}`)].join('\n'))
    .join('\n\n');
}
