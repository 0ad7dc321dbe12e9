import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { ImportOptions, ImportProgress, ImportReport } from 'tickwork/books';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { describeProblem, describeReport, progressPrinter, type Problem } from './output.js';

export interface ImportFlags extends ImportOptions {
  url: string;
  json?: boolean;
  quiet?: boolean;
}

type Outcome = { report: ImportReport } | { problem: Problem };

/** Answers with the exit code. */
export async function importSubscriptions(path: string, flags: ImportFlags): Promise<number> {
  const { url, json, quiet, ...options } = flags;
  const fail = (exitCode: number, problem: Problem): number => {
    if (json) console.log(JSON.stringify(problem));
    else console.error(describeProblem(problem));
    return exitCode;
  };

  const key = process.env.TICKWORK_API_KEY?.trim() ?? '';
  if (!/^[!-~]+$/.test(key)) return fail(EXIT.usage, { detail: `TICKWORK_API_KEY must be set to the workspace's key` });
  if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    return fail(EXIT.usage, { detail: '--url must be an http:// or https:// URL, without a password' });
  }
  const file = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error: Error) => error);
  if (file instanceof Error) return fail(EXIT.usage, { detail: `${path} cannot be read: ${file.message}` });

  const query = new URLSearchParams(
    Object.entries(options).map(([name, value]): [string, string] => [name, String(value)]),
  );
  const route = `${url.replace(/\/+$/, '')}/v1/books/subscriptions/import/stream?${query}`;
  const outcome = await upload(route, key, file, quiet ? undefined : progressPrinter()).catch((error: Error) => error);
  if (outcome instanceof Error) {
    const { message } = outcome.cause instanceof Error ? outcome.cause : outcome;
    return fail(EXIT.unavailable, { detail: `No result came from ${url}: ${message}. It is safe to run this again.` });
  }
  if ('problem' in outcome) return fail(exitCodeOf(outcome.problem.status ?? 500), outcome.problem);
  console.log(json ? JSON.stringify(outcome.report) : describeReport(outcome.report));
  return EXIT.done;
}

async function upload(
  route: string,
  key: string,
  file: Buffer,
  onProgress?: (progress: ImportProgress) => void,
): Promise<Outcome> {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'text/csv' };
  const response = await fetch(route, { method: 'POST', headers, body: new Uint8Array(file) });
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('problem+json')) return { problem: (await response.json()) as Problem };
  if (!type.includes('ndjson') || !response.body)
    throw new Error(`it answered ${response.status}, and not as Tickwork does`);
  for await (const text of createInterface(Readable.from(response.body))) {
    const line = JSON.parse(text) as Outcome | { progress: ImportProgress };
    if (!('progress' in line)) return line;
    onProgress?.(line.progress);
  }
  throw new Error('the answer ended early');
}
