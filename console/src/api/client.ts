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
  return parsed(await request(method, url, body, signal));
}

/** One page of a list, and the URL of the next if there is one. */
export async function page<T>(url: string, signal?: AbortSignal): Promise<{ items: T[]; next?: string }> {
  const reply = await request("GET", url, undefined, signal);
  const next = reply.headers.get("Link")?.match(/<\/api\/v1([^>]*)>; rel="next"/)?.[1];
  return { items: await parsed(reply), next };
}

export function runSql(sql: string, signal?: AbortSignal, maxRows?: number): Promise<Rows> {
  return call("POST", "/sql", { sql, max_rows: maxRows }, signal);
}

export function quoteName(...parts: string[]): string {
  return parts.map((part) => (/^[A-Za-z_]\w*$/.test(part) ? part : `\`${part.replace(/[\\`]/g, "\\$&")}\``)).join(".");
}

async function parsed<T>(reply: Response): Promise<T> {
  return JSON.parse((await reply.text()) || "null", keepDigits);
}

// JavaScript's numbers would round an integer above 2^53.
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value;
}
