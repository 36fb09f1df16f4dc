// The queue's URL. No message repeats it, since it may hold a password.
import { UsageError } from '../system/errors.js';

export interface QueueAddress {
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly isSecure: boolean;
  /** Without the user and the password. */
  readonly shown: string;
}

const USUAL_PORT = 6379;

function refuse(
  fault: string,
  next = 'Write it as redis://USER:PASSWORD@HOST:PORT/DATABASE, or with rediss:// for TLS. Only the host is needed. In a password, write / ? # % as %2F %3F %23 %25.',
): never {
  throw new UsageError(`The queue's URL ${fault}.`, next);
}

function unescaped(text: string): string | undefined {
  try {
    return decodeURIComponent(text) || undefined;
  } catch {
    return refuse('has a % that begins no escape');
  }
}

export function addressOf(typed: string, env: Readonly<Record<string, string | undefined>>): QueueAddress {
  const url = URL.parse(typed.trim());
  const [, scheme, secure] = /^(redis|valkey)(s?):$/.exec(url?.protocol ?? '') ?? [];
  if (!url || !scheme || url.hostname === '') return refuse('is not that of a Redis or Valkey server');
  if (url.hash || !/^(\/\d{0,9})?$/.test(url.pathname) || url.search.includes('@'))
    refuse("has more than a database's number after the host");
  if (url.search)
    refuse('has a query', 'Leave that out. To trust a certificate of your own, name its file in NODE_EXTRA_CA_CERTS.');
  // A lone word before the @ is the password, as it is for redis-cli.
  const isLone = url.password === '' && !env.HOLDFAST_QUEUE_PASSWORD;
  const [username, password] = isLone ? ['', url.username] : [url.username, url.password];
  const [port, db] = [Number(url.port || USUAL_PORT), Number(url.pathname.slice(1))];
  return {
    ...{ port, db, host: url.hostname.replace(/^\[|\]$/g, ''), isSecure: secure === 's' },
    username: unescaped(username),
    password: unescaped(password) ?? (env.HOLDFAST_QUEUE_PASSWORD || undefined),
    shown: `${scheme}${secure}://${url.hostname}:${port}${db > 0 ? `/${db}` : ''}`,
  };
}

/** What stands before the host in an argument that is a queue's URL, or looks like a mistyped one. */
const CREDENTIALS = [/(?:redis|valkey)s?:?\/+([^]+@)/i, /^(?:--[\w-]+=)?(?:\w*:\/+)?(\S*:\S+@)\S+$/];

/** For text that may repeat some of these arguments. */
export function withoutPasswords(text: string, args: readonly string[]): string {
  return args
    .flatMap((arg) => CREDENTIALS.flatMap((form) => form.exec(arg)?.[1] ?? []).slice(0, 1))
    .reduce((hidden, secret) => hidden.replaceAll(secret, '***@'), text);
}
