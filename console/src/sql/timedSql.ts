import { runSql } from "../api/client";

/** More would strain the browser. A download has no such limit. */
const MOST_SHOWN = 100_000;

export async function timedSql(sql: string, signal?: AbortSignal) {
  const start = performance.now();
  const result = await runSql(sql, signal, MOST_SHOWN);
  return { result, seconds: (performance.now() - start) / 1000 };
}
