import { Alert, Button, Loader, Stack, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { type ReactNode, useState } from "react";

const PATIENCE_MILLIS = 5000;

interface Query<T> {
  data: T | undefined;
  error: Error | null;
  isLoading: boolean;
  refetch: () => unknown;
}

export function Failure({ error, children }: { error: Error | string | null | undefined; children?: ReactNode }) {
  return error ? (
    <Alert color="red" styles={{ message: { whiteSpace: "pre-wrap", overflowWrap: "anywhere" } }}>
      {typeof error === "string" ? error : error.message}
      {children}
    </Alert>
  ) : null;
}

export function Waiting() {
  const [isSlow, setSlow] = useState(false);
  useTimeout(() => setSlow(true), PATIENCE_MILLIS, { autoInvoke: true });
  return (
    <Stack p="xl" align="center" role="status" aria-label="Loading">
      <Loader />
      {isSlow && (
        <Text size="sm" c="dimmed">
          This takes longer than usual. Wait, or test the connection behind it under Connections.
        </Text>
      )}
    </Stack>
  );
}

/** Shows a query's answer once it is there. After a failure the last answer stays, under the error. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (answer: T) => ReactNode }) {
  return (
    <>
      <Failure error={query.error}>
        <Button ml="sm" size="compact-sm" variant="default" onClick={() => query.refetch()}>
          Try again
        </Button>
      </Failure>
      {query.isLoading && <Waiting />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
