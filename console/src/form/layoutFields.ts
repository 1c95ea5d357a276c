import type { Field } from "./Fields";

/** How a table that Tarn creates in ClickHouse is stored. */
export function layoutFields(under: string): Field[] {
  return [
    { key: `${under}.engine`, label: "Engine" },
    { key: `${under}.order_by`, label: "ORDER BY" },
    { key: `${under}.partition_by`, label: "PARTITION BY" },
    { key: `${under}.ttl`, label: "TTL" },
    { key: `${under}.on_cluster`, label: "ON CLUSTER" },
  ];
}
