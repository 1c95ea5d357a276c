/** The parts of the API's replies that the console shows. */

export type Definition = Record<string, unknown>;

export interface Resource<D, S> {
  name: string;
  definition: D & Definition;
  status: S;
}

export interface Health {
  state: string;
  error?: string;
  lag_seconds?: number;
}

export interface Me {
  kind: "owner" | "user" | "token";
  name: string;
  role: "admin" | "viewer";
}

export interface Column {
  name: string;
  type: string;
}

export interface Rows {
  columns: Column[];
  rows: unknown[][];
  warnings?: string[];
  snapshots?: { table: string; snapshot_id: string; committed_at: string }[];
}

export interface Event {
  at: string;
  level: string;
  table?: string;
  message: string;
}

export type Connection = Resource<{ type: string; comment?: string }, Record<string, string[]>>;

export interface HeldTable {
  connection: string;
  table: string;
  removal: "whole_table" | "all_rows" | "own_rows";
  rows?: number;
  bytes?: number;
}

export interface Report {
  findings?: { check: string; outcome: string; detail: string; remedy?: string }[];
}

export interface SourceTable {
  name: string;
  key: string[];
  rows: number;
  bytes: number;
  columns: { name: string; mysql_type: string; lake_type: string }[];
}

export interface JobTable {
  namespace: string;
  destination: string;
  state: string;
  reloads: number;
  snapshot_rows: number;
  estimated_rows?: number;
  changes: number;
  reason?: string;
}

export type Job = Resource<
  { source: string; destination: string; database?: string; databases?: string[] },
  Health & { position?: string; last_commit_at?: string; tables?: Record<string, JobTable> }
>;

export interface JobPoint {
  at: string;
  changes_per_second: number;
  snapshot_rows_per_second: number;
  lag_seconds?: number;
}

export interface Verification {
  equal: boolean;
  repaired: boolean;
  tables: Record<
    string,
    {
      source_rows: number;
      lake_rows: number;
      differing: number;
      differences?: { kind: string; key: Record<string, string> }[];
      problem?: string;
    }
  >;
}

export interface Refresh {
  at: string;
  method: string;
  reason: string;
  seconds: number;
  rows: number;
}

export type Layer = Resource<
  { kind: "silver" | "gold"; table: string; sql?: string; from?: string },
  Health & { snapshots?: Record<string, unknown>; last_refresh?: Refresh; rollup_sql?: string; warnings?: string[] }
>;

export interface Question {
  by: string[];
  raw: string;
  silver?: string;
  gold: string;
}

export type Load = Resource<
  {
    from: { connection: string; path?: string; topic?: string; table?: string };
    into: { connection: string; table: string };
  },
  Health & { rows: number; dead_letters: number }
>;

export interface LoadRun {
  window_end: string;
  seconds: number;
  source: string;
  records: number;
  rows: number;
  dead_letters: number;
  error?: string;
}

export interface BadRecord {
  origin: string;
  reason: string;
  record: string;
}

export interface Preview extends Rows {
  source: Column[];
  bad_records?: BadRecord[];
  create_table?: string;
}

export interface LakeTable {
  writer?: string;
  location: string;
  partition: string;
  columns: Column[];
  health: {
    rows: number;
    delete_ratio: number;
    data_files: number;
    delete_files: number;
    bytes: number;
    snapshots: number;
    last_commit_at?: string;
    last_compaction_at?: string;
  };
}
