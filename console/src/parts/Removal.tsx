import { Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { call } from "../api/client";
import { queries } from "../api/hooks";
import type { HeldTable } from "../api/types";
import { bytes, count, plural } from "../format";
import { List } from "./List";
import { Failure, Loaded } from "./Loaded";

const REMOVALS: Record<HeldTable["removal"], string> = {
  whole_table: "the table",
  all_rows: "all rows, whoever wrote them",
  own_rows: "its own rows",
};

interface Props {
  url: string;
  done: () => void;
}

export function Resetting({ url, done }: Props) {
  return (
    <Question url={url} withData label="Reset" send={() => call("POST", `${url}/reset`)} done={done}>
      <Text>It starts afresh under the same definition. What its source no longer has will not come back.</Text>
    </Question>
  );
}

export function Deleting({ url, effect, hasData, done }: Props & { effect: string; hasData: boolean }) {
  const [purge, setPurge] = useState(false);
  return (
    <Question
      url={url}
      withData={purge}
      label={purge ? "Delete with its data" : "Delete"}
      send={() => call("DELETE", purge ? `${url}?purge=true` : url)}
      done={done}
    >
      <Text>
        {effect} {hasData && !purge && "Its data stays."}
      </Text>
      {hasData && (
        <Checkbox label="Remove its data too" checked={purge} onChange={(event) => setPurge(event.target.checked)} />
      )}
    </Question>
  );
}

interface QuestionProps extends Props {
  withData: boolean;
  label: string;
  send: () => Promise<unknown>;
  children: ReactNode;
}

/** Data can be removed only once the dialog shows a fresh list of it. */
function Question({ url, withData, label, send, done, children }: QuestionProps) {
  const held = useQuery({
    queryKey: ["held", url],
    queryFn: ({ signal }) => call<HeldTable[]>("GET", `${url}/data`, undefined, signal),
    enabled: withData,
    gcTime: 0,
  });
  const removal = useMutation({
    mutationFn: send,
    onSuccess: () => {
      modals.closeAll();
      done();
      queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "held" });
    },
  });
  return (
    <Stack>
      {children}
      {withData && <Loaded query={held}>{(tables) => <HeldTables of={tables} />}</Loaded>}
      <Failure error={removal.error} />
      <Group justify="flex-end" pos="sticky" bottom={0} py="xs" bg="var(--mantine-color-body)">
        <Button variant="default" data-autofocus onClick={() => modals.closeAll()}>
          Cancel
        </Button>
        <Button
          color="red"
          disabled={withData && (held.isFetching || !held.isSuccess)}
          loading={removal.isPending}
          onClick={() => removal.mutate()}
        >
          {label}
        </Button>
      </Group>
    </Stack>
  );
}

function HeldTables({ of }: { of: HeldTable[] }) {
  return (
    <>
      {of.length > 0 && (
        <Text fw={600}>This removes the data of {plural(of.length, "table")} for good, with all history:</Text>
      )}
      <List
        items={of}
        search={({ table }) => table}
        empty="It has no tables."
        columns={[
          ["Table", ({ table }) => table],
          ["In", ({ connection }) => connection],
          ["Rows", ({ rows }) => count(rows), "right"],
          ["Size", (held) => bytes(held.bytes), "right"],
          ["What goes", ({ removal }) => REMOVALS[removal]],
        ]}
      />
    </>
  );
}
