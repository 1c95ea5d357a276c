import { DefinitionForm } from "../form/DefinitionForm";
import type { Field } from "../form/Fields";
import { type FormType, TypedFields } from "../form/TypedFields";

const USER: Field = { key: "user", label: "User" };
const PASSWORD: Field = { key: "password", label: "Password", kind: "secret" };
const COMMENT: Field = { key: "comment", label: "Comment" };
const TRUSTED: Field = { key: "tls_ca", label: "Certificates to trust", kind: "lines", hint: "PEM" };

const STORE: Field[] = [
  { key: "endpoint", label: "S3 endpoint", hint: "Amazon's" },
  { key: "region", label: "Region", hint: "us-east-1" },
  { key: "access_key", label: "Access key", kind: "secret" },
  { key: "secret_key", label: "Secret key", kind: "secret" },
];

export const CONNECTION_TYPES: Record<string, FormType> = {
  mysql: {
    label: "MySQL",
    fields: [
      { key: "host", label: "Host", required: true },
      { key: "port", label: "Port", kind: "number", hint: "3306" },
      { ...USER, required: true },
      PASSWORD,
    ],
    more: [
      {
        key: "tls",
        label: "TLS",
        kind: "choice",
        hint: "preferred",
        options: ["disabled", "preferred", "required", "verify_ca", "verify_identity"],
      },
      COMMENT,
      TRUSTED,
    ],
  },
  clickhouse: {
    label: "ClickHouse",
    fields: [
      { key: "url", label: "URL", hint: "http://localhost:8123", required: true },
      COMMENT,
      { ...USER, hint: "default" },
      PASSWORD,
    ],
    more: [TRUSTED],
  },
  s3: {
    label: "S3",
    fields: STORE,
    more: [
      { key: "role_arn", label: "Role to assume" },
      { key: "external_id", label: "External id", kind: "secret" },
      { key: "sts_endpoint", label: "STS endpoint" },
      COMMENT,
      { key: "read_only", label: "Read-only", kind: "switch" },
    ],
  },
  kafka: {
    label: "Kafka",
    fields: [
      { key: "brokers", label: "Brokers", hint: "host:9092, with commas between several", required: true },
      {
        key: "sasl",
        label: "SASL",
        kind: "choice",
        hint: "none",
        options: ["plain", "scram-sha-256", "scram-sha-512"],
      },
      USER,
      PASSWORD,
      { key: "tls", label: "TLS", kind: "switch" },
    ],
    more: [
      COMMENT,
      TRUSTED,
      { key: "tls_cert", label: "Client certificate", kind: "lines", hint: "PEM" },
      { key: "tls_key", label: "Client key", kind: "lines", hint: "PEM" },
    ],
  },
  iceberg: {
    label: "Iceberg catalog",
    fields: [
      {
        key: "catalog",
        label: "Catalog",
        kind: "choice",
        required: true,
        options: ["rest", "jdbc", "hive", "glue", "storage"],
      },
      { key: "uri", label: "URI", hint: "https://…, jdbc:postgresql://… or thrift://…" },
      { key: "warehouse", label: "Warehouse", hint: "s3://bucket/prefix" },
      { key: "token", label: "Token", kind: "secret" },
      ...STORE,
    ],
    more: [
      { key: "credential", label: "OAuth2 client", kind: "secret", hint: "id:secret" },
      { key: "oauth_uri", label: "OAuth2 URI" },
      { key: "scope", label: "OAuth2 scope" },
      { key: "catalog_name", label: "Catalog name" },
      USER,
      PASSWORD,
      COMMENT,
    ],
  },
};

export function ConnectionForm() {
  return (
    <DefinitionForm kind="connection" start={{ type: "mysql" }} submit="Save and test">
      {(editing, isNew) => <TypedFields types={CONNECTION_TYPES} isNew={isNew} {...editing} />}
    </DefinitionForm>
  );
}
