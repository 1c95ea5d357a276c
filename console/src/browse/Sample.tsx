import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { runSql } from "../api/client";
import { Grid } from "../parts/Grid";
import { Loaded } from "../parts/Loaded";

/** The first rows of a table, which is named as in SQL. They are read again when `version` changes. */
export function Sample({ table, version }: { table: string; version?: string }) {
  const sample = useQuery({
    queryKey: ["sample", table, version],
    queryFn: ({ signal }) => runSql(`SELECT * FROM ${table} LIMIT 25`, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return <Loaded query={sample}>{(rows) => <Grid of={rows} />}</Loaded>;
}
