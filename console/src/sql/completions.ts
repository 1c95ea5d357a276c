import { useQueries } from "@tanstack/react-query";
import { quoteName, runSql } from "../api/client";
import { useSql } from "../api/hooks";

const MOST_DESCRIBED = 10;
const NO_TABLES: [string, string][] = [];

/** Each as its namespace and name. */
export function useTables(): [string, string][] {
  return (useSql("SELECT namespace, `table` FROM tarn.tables").data?.rows as [string, string][]) ?? NO_TABLES;
}

/** The columns of the tables that a text names. */
export function useColumns(text: string): string[] {
  const words = new Set(text.match(/\w+\.\w+/g));
  const named = useTables().filter((table) => words.has(table.join(".")));
  return useQueries({
    queries: named.slice(0, MOST_DESCRIBED).map((table) => ({
      queryKey: ["columns", ...table],
      queryFn: () => runSql(`DESCRIBE ${quoteName(...table)}`),
    })),
    combine: namesOfColumns,
  });
}

function namesOfColumns(answers: { data?: { rows: unknown[][] } }[]): string[] {
  return [...new Set(answers.flatMap(({ data }) => data?.rows.map(([name]) => String(name)) ?? []))].filter(
    (name) => !name.startsWith("_tarn_"),
  );
}
