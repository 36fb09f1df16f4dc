// The one program that loads libclang. ask-reader.ts starts it, in a folder that holds the file `question`.
import { readFileSync, writeFileSync } from 'node:fs';
import { answerApi } from './api/answer.js';
import { answerCode } from './code/answer.js';
import { answerFacts } from './index/collector.js';
import { Libclang, type LibclangPaths } from './libclang.js';
import { answerSites } from './mutation-sites.js';
import { answerShortcuts } from './shortcut-sites.js';

/** To read something new with libclang, add a function here. What it takes and gives must survive JSON. */
const TOPICS = { api: answerApi, code: answerCode, facts: answerFacts, sites: answerSites, shortcuts: answerShortcuts };

export type ReaderTopic = keyof typeof TOPICS;
export type ReaderQuestion<T extends ReaderTopic> = Parameters<(typeof TOPICS)[T]>[1];
export type ReaderAnswer<T extends ReaderTopic> = ReturnType<(typeof TOPICS)[T]>;

export interface ReaderRequest<T extends ReaderTopic> {
  readonly toolchain: LibclangPaths;
  readonly topic: T;
  readonly question: ReaderQuestion<T>;
}

function answer<T extends ReaderTopic>({ toolchain, topic, question }: ReaderRequest<T>): ReaderAnswer<T> {
  const topics: { [K in ReaderTopic]: (clang: Libclang, question: ReaderQuestion<K>) => ReaderAnswer<K> } = TOPICS;
  return topics[topic](new Libclang(toolchain), question);
}

const request = JSON.parse(readFileSync('question', 'utf8')) as ReaderRequest<ReaderTopic>;
writeFileSync('answer', JSON.stringify(answer(request)));
