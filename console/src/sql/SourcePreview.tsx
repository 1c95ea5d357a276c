import { Button, Group } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, path } from "../api/client";
import type { Definition, Preview } from "../api/types";
import { LoadPreview } from "../loads/LoadPreview";
import { SourceFields } from "../loads/SourceFields";
import { Failure } from "../parts/Loaded";
import { FormLink } from "../parts/layout";

/** The first records of a topic or prefix, with the columns that a load would see. */
export function SourcePreview() {
  const [draft, setDraft] = useState<Definition>({});
  const from = draft.from as { connection?: string } | undefined;
  const sample = useMutation({
    mutationFn: () => call<Preview>("POST", path`/connections/${from?.connection ?? ""}/preview`, from),
  });
  return (
    <>
      <SourceFields
        types={["s3", "kafka"]}
        draft={draft}
        onChange={(next) => {
          setDraft(next);
          sample.reset();
        }}
      />
      <Group gap="xs">
        <Button disabled={!from?.connection} loading={sample.isPending} onClick={() => sample.mutate()}>
          Preview
        </Button>
        <FormLink to="/new/load" draft={draft}>
          Save as load
        </FormLink>
      </Group>
      <Failure error={sample.error} />
      {sample.data && <LoadPreview of={sample.data} />}
    </>
  );
}
