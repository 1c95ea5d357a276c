import { useSql } from "../api/hooks";
import { Grid } from "../parts/List";
import { Loaded } from "../parts/Loaded";

/** The first rows of a table, which is named as in SQL. */
export function Sample({ table }: { table: string }) {
  return <Loaded query={useSql(`SELECT * FROM ${table} LIMIT 25`)}>{(rows) => <Grid of={rows} />}</Loaded>;
}
