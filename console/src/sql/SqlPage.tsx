import { Alert, Button, Group, Kbd, Menu, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useSearchParams } from "react-router";
import { request } from "../api/client";
import { queries, useIsAdmin } from "../api/hooks";
import { duration, plural, time } from "../format";
import { Grid } from "../parts/Grid";
import { Failure } from "../parts/Loaded";
import { Empty, FormLink, Page, Panels } from "../parts/layout";
import SqlInput from "../parts/SqlInput";
import { ResultChart } from "./ResultChart";
import { SourcePreview } from "./SourcePreview";
import { timedSql } from "./timedSql";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

export default function SqlPage() {
  return (
    <Page title="SQL">
      <Panels of={{ Query: <Editor />, "Preview Kafka or S3": useIsAdmin() && <SourcePreview /> }} />
    </Page>
  );
}

function Editor() {
  const linked = useSearchParams()[0].get("sql");
  const [sql, setSql] = useLocalStorage({ key: "sql", defaultValue: "SHOW TABLES", getInitialValueInEffect: false });
  useEffect(() => {
    if (linked) setSql(linked);
  }, [linked, setSql]);
  const [asked, ask] = useState<{ sql: string; at: number }>();
  const answer = useQuery({
    queryKey: ["editor", asked],
    queryFn: ({ signal }) => timedSql(asked?.sql ?? "", signal),
    enabled: !!asked,
    gcTime: 0,
  });
  const run = () => ask({ sql, at: Date.now() });
  const download = useMutation({ mutationFn: (format: string) => save(sql, format) });
  const { result, seconds } = answer.data ?? {};
  return (
    <>
      <SqlInput value={sql} onChange={setSql} onRun={run} />
      <Group gap="xs">
        <Button onClick={run} loading={answer.isFetching}>
          Run
        </Button>
        {answer.isFetching && (
          <Button variant="default" onClick={() => queries.cancelQueries({ queryKey: ["editor"] })}>
            Cancel
          </Button>
        )}
        <Menu>
          <Menu.Target>
            <Button variant="default" loading={download.isPending}>
              Download
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {Object.entries(FORMATS).map(([format, label]) => (
              <Menu.Item key={format} onClick={() => download.mutate(format)}>
                {label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
        <FormLink to="/new/layer" draft={{ kind: "silver", sql }}>
          Save as layer
        </FormLink>
        <FormLink to="/new/load" draft={asLoad(sql)}>
          Save as load
        </FormLink>
        <Text size="sm" c="dimmed" ml="auto" role="status">
          {result && `${plural(result.rows.length, "row")} in ${duration(seconds)}`}
        </Text>
      </Group>
      <Failure error={answer.error ?? download.error} />
      {result?.warnings?.map((warning) => (
        <Alert key={warning} color="orange">
          {warning}
        </Alert>
      ))}
      {result?.snapshots?.map(({ table, snapshot_id, committed_at }) => (
        <Alert key={table + snapshot_id}>
          {table} is read at snapshot {snapshot_id}, committed {time(committed_at)}.
        </Alert>
      ))}
      {result && <Panels of={{ Rows: <Grid of={result} />, Chart: <ResultChart of={result} /> }} />}
      {!asked && (
        <Empty>
          Tables are named namespace.table. <Kbd>Ctrl</Kbd> <Kbd>Enter</Kbd> runs the query, and <Kbd>Ctrl</Kbd>{" "}
          <Kbd>Space</Kbd> completes a name.
        </Empty>
      )}
    </>
  );
}

/** A load calls the table that it follows `source`, so the first one after FROM gets that name. */
function asLoad(sql: string) {
  const first = /\bFROM\s+(\w+\.\w+)\b(?!\.)/i;
  return { from: { connection: "lake", table: sql.match(first)?.[1] }, sql: sql.replace(first, "FROM source") };
}

async function save(sql: string, format: string) {
  const href = URL.createObjectURL(await (await request("POST", "/sql", { sql, format })).blob());
  Object.assign(document.createElement("a"), { href, download: `result.${format}` }).click();
  URL.revokeObjectURL(href);
}
