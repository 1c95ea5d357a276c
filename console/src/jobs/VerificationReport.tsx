import { Alert, Group, Stack } from "@mantine/core";
import { useState } from "react";
import type { Verification } from "../api/types";
import { count } from "../format";
import { Action } from "../parts/Action";
import { List } from "../parts/List";

const KEYS_SHOWN = 3;

export function VerificationReport({ first, url }: { first: Verification; url: string }) {
  const [found, setFound] = useState(first);
  const isSound = found.equal || found.repaired;
  return (
    <Stack>
      <Alert color={isSound ? "green" : "red"}>
        {found.equal ? "The destination equals MySQL." : "The destination differed from MySQL."}
        {!found.equal && found.repaired && " It has been repaired."}
      </Alert>
      <List
        items={Object.entries(found.tables).sort(([, a], [, b]) => Number(isWrong(b)) - Number(isWrong(a)))}
        empty="The job has no tables."
        columns={[
          ["Table", ([name]) => name],
          ["In MySQL", ([, table]) => count(table.source_rows), "right"],
          ["Copied", ([, table]) => count(table.lake_rows), "right"],
          ["Differing", ([, table]) => count(table.differing), "right"],
          [
            "",
            ([, { problem, differences = [] }]) =>
              problem ??
              differences
                .slice(0, KEYS_SHOWN)
                .map(({ kind, key }) => `${kind} ${JSON.stringify(key)}`)
                .join(", "),
          ],
        ]}
      />
      {!isSound && (
        <Group>
          <Action<Verification> url={`${url}/verify?repair=true`} done={setFound}>
            Repair
          </Action>
        </Group>
      )}
    </Stack>
  );
}

function isWrong({ differing, problem }: Verification["tables"][string]): boolean {
  return differing > 0 || problem !== undefined;
}
