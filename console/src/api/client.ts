import type { Rows } from "./types";

/** A refusal by the API, whose message names the cause and the remedy. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1));
  }
}

/** A template tag that keeps each name one segment of the path. */
export function path(parts: TemplateStringsArray, ...names: (string | number)[]): string {
  return String.raw({ raw: parts }, ...names.map(encodeURIComponent));
}

export async function request(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const reply = await fetch(`api/v1${url}`, {
    method,
    signal,
    headers: { "X-Requested-With": "console", "Content-Type": "application/json" },
    body: body === undefined ? undefined : JSON.stringify(body),
  }).catch((failure) => {
    throw signal?.aborted ? failure : new Problem(0, "Tarn does not answer. Check that it is running.");
  });
  if (!reply.ok) {
    const problem = await reply.json().catch(() => ({}));
    throw new Problem(reply.status, problem.detail ?? `the reply was ${reply.status}. See Tarn's log.`);
  }
  return reply;
}

export async function call<T>(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const text = await (await request(method, url, body, signal)).text();
  return JSON.parse(text || "null", keepDigits);
}

export function runSql(sql: string, signal?: AbortSignal, maxRows?: number): Promise<Rows> {
  return call("POST", "/sql", { sql, max_rows: maxRows }, signal);
}

export function quoteName(...parts: string[]): string {
  return parts.map((part) => (/^[A-Za-z_]\w*$/.test(part) ? part : `\`${part.replace(/[\\`]/g, "\\$&")}\``)).join(".");
}

// JavaScript's numbers would round an integer above 2^53.
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value;
}
