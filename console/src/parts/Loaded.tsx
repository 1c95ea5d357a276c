import { Alert, Button, Center, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

export function Failure({ error, children }: { error: Error | string | null | undefined; children?: ReactNode }) {
  return error ? (
    <Alert color="red" styles={{ message: { whiteSpace: "pre-wrap", overflowWrap: "anywhere" } }}>
      {typeof error === "string" ? error : error.message}
      {children}
    </Alert>
  ) : null;
}

export function Waiting() {
  return (
    <Center p="xl">
      <Loader role="status" aria-label="Loading" />
    </Center>
  );
}

/** Shows a query's answer once it is there. After a failure the last answer stays, under the error. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (answer: T) => ReactNode }) {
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
