import type { Job } from "../api/types";
import { count } from "../format";
import { HEALTH_COLUMNS, ResourceList } from "../parts/ResourcePage";

export function Jobs() {
  return (
    <ResourceList<Job>
      kind="job"
      title="Jobs"
      empty="A job copies a MySQL database and keeps following it. Start with New job."
      columns={[
        ["Source", sourceOf],
        ["Destination", ({ definition }) => definition.destination],
        ["Tables", ({ status }) => count(Object.keys(status.tables ?? {}).length), "right"],
        ...HEALTH_COLUMNS,
      ]}
    />
  );
}

export function sourceOf({ definition }: Job): string {
  return `${definition.source} / ${definition.database ?? definition.databases?.join(", ")}`;
}
