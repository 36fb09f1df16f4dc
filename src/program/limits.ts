/** Past these, Holdfast refuses. docs/limits.md states them. */
export const LIMITS = {
  /** Of the API. The harness numbers its operations in 16 bits, and fields and typed calls count among those too. */
  functions: 20_000,
  /** Of the public headers together. */
  headerBytes: 32 * 2 ** 20,
  /** Of any one file that is read as text. Node holds no string of twice that. */
  textBytes: 256 * 2 ** 20,
  /** Of the library's folder, which is copied. */
  files: 200_000,
  treeBytes: 4 * 2 ** 30,
  folderDepth: 64,
  /** Of the files that the build reads, where they go through a queue. */
  snapshotBytes: 2 ** 30,
  /** Of a model's answer, and of the reply that holds it. */
  answerCharacters: 200_000,
  replyBytes: 16 * 2 ** 20,
} as const;
