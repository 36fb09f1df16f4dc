// Runs a tool of the machine's own outside the sandbox. Every job does this, and loading execa would cost each 0.15 s.
import { execFile } from 'node:child_process';

export interface ToolResult {
  readonly ok: boolean;
  readonly isMissing: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** `env` is added to Holdfast's own environment, and an undefined value removes a variable. */
export function runOnHost(
  file: string,
  args: readonly string[],
  { env, input }: { readonly env?: NodeJS.ProcessEnv; readonly input?: string } = {},
): Promise<ToolResult> {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
    const { stdin } = execFile(file, args, options, (error, stdout, stderr) =>
      resolve({ ok: !error, isMissing: error?.code === 'ENOENT', stdout: stdout.replace(/\r?\n$/, ''), stderr }),
    );
    // A tool that ends without reading its input tells why in its result.
    stdin?.on('error', () => {}).end(input);
  });
}
