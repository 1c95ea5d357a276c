import { path } from "../api/client";
import type { Connection, Health, Job, Layer, Load } from "../api/types";
import { addressOf } from "../connections/Connections";
import { plural } from "../format";

export interface Stage {
  /** The URL of its page. */
  id: string;
  role: "source" | "raw" | "mirror" | "silver" | "gold" | "load";
  name: string;
  detail: string;
  health?: Health;
  inputs: string[];
}

export interface PlacedStage extends Stage {
  column: number;
  row: number;
}

/** Every job, layer and load, with the sources they start from and the stages that each reads. */
export function stagesOf(jobs: Job[], layers: Layer[], loads: Load[], connections: Connection[]): Stage[] {
  const writers = new Map<string, string>();
  const sources = new Map<string, Stage>();
  const source = (name: string) => {
    const id = name === "lake" ? "/browse/lake" : path`/connections/${name}`;
    const connection = connections.find((each) => each.name === name);
    sources.set(id, { id, role: "source", name, detail: connection ? addressOf(connection) : "", inputs: [] });
    return id;
  };
  for (const job of jobs.filter(({ definition }) => definition.destination === "lake")) {
    for (const table of Object.values(job.status.tables ?? {})) {
      writers.set(`${table.namespace}.${table.destination}`, path`/jobs/${job.name}`);
    }
  }
  for (const layer of layers) writers.set(layer.definition.table, path`/layers/${layer.name}`);

  const stages = [
    ...jobs.map(
      ({ name, definition, status }): Stage => ({
        id: path`/jobs/${name}`,
        role: definition.destination === "lake" ? "raw" : "mirror",
        name,
        detail: `${plural(Object.keys(status.tables ?? {}).length, "table")} in ${definition.destination}`,
        health: status,
        inputs: [source(definition.source)],
      }),
    ),
    ...layers.map(
      ({ name, definition, status }): Stage => ({
        id: path`/layers/${name}`,
        role: definition.kind,
        name,
        detail: definition.table,
        health: status,
        inputs: [
          ...new Set(
            [definition.from ?? "", ...Object.keys(status.snapshots ?? {})].flatMap(
              (table) => writers.get(table) ?? [],
            ),
          ),
        ],
      }),
    ),
    ...loads.map(
      ({ name, definition: { from, into }, status }): Stage => ({
        id: path`/loads/${name}`,
        role: "load",
        name,
        detail: into.table,
        health: status,
        inputs: [(from.connection === "lake" && writers.get(from.table ?? "")) || source(from.connection)],
      }),
    ),
  ];
  return [...sources.values(), ...stages];
}

/** Puts each stage to the right of its inputs, and level with the first of them where there is room. */
export function place(stages: Stage[]): PlacedStage[] {
  const placed = new Map<string, PlacedStage>();
  const freeRows: number[] = [];
  const put = (stage: Stage, topRow: number) => {
    const inputs = stage.inputs.map((id) => placed.get(id));
    if (placed.has(stage.id) || inputs.includes(undefined)) return;
    const column = Math.max(stage.role === "source" ? 0 : 1, ...inputs.map((input) => (input?.column ?? 0) + 1));
    const row = Math.max(topRow, freeRows[column] ?? 0);
    freeRows[column] = row + 1;
    placed.set(stage.id, { ...stage, column, row });
    for (const reader of stages.filter((other) => other.inputs.includes(stage.id))) put(reader, row);
  };
  for (const root of stages.filter(({ inputs }) => inputs.length === 0)) {
    put(root, Math.max(0, ...freeRows.filter(Boolean)));
  }
  return [...placed.values()];
}
