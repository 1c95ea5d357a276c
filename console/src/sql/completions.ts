import { useQuery } from "@tanstack/react-query";
import { quoteName, runSql } from "../api/client";
import { queries } from "../api/hooks";

const MOST_DESCRIBED = 10;
const FRESH_MILLIS = 30_000;

/** Each as its namespace and name. */
export function tables(): Promise<[string, string][]> {
  return rowsOf("SELECT namespace, `table` FROM tarn.tables");
}

/** The columns of the tables that a text names. */
export async function columnsIn(text: string): Promise<string[]> {
  const words = new Set(text.match(/\w+\.\w+/g));
  const named = (await tables()).filter((table) => words.has(table.join("."))).slice(0, MOST_DESCRIBED);
  const described = await Promise.all(named.map((table) => rowsOf<[string]>(`DESCRIBE ${quoteName(...table)}`)));
  return [...new Set(described.flat().map(([name]) => name))].filter((name) => !name.startsWith("_tarn_"));
}

/** Each as SQL names it. */
export function useTables(): string[] {
  return useQuery({ queryKey: ["tables"], queryFn: tables }).data?.map((table) => quoteName(...table)) ?? [];
}

export function useColumns(table: string): string[] {
  return useQuery({ queryKey: ["columns", table], queryFn: () => columnsIn(table) }).data ?? [];
}

// A failure only means that nothing is offered.
async function rowsOf<Row>(sql: string): Promise<Row[]> {
  const answer = queries.fetchQuery({ queryKey: ["names", sql], queryFn: () => runSql(sql), staleTime: FRESH_MILLIS });
  return answer.then(
    ({ rows }) => rows as Row[],
    () => [],
  );
}
