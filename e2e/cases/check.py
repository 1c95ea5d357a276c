#!/usr/bin/env python3
"""Replicates SQL cases through a running Tarn, then compares the lake, read by PyIceberg, with MySQL.
With --mirror, the copy is in ClickHouse and a plain SELECT reads it.

Usage: check.py [--paused] [--mirror] CASE.sql...     (README.md beside this file lists the environment)
"""

import argparse
import json
import os
import re
import struct
import subprocess
import sys
import uuid
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow
import pymysql
import requests
from pyiceberg.catalog.rest import RestCatalog

API = os.environ.get("TARN_URL", "http://127.0.0.1:8000") + "/api/v1"
CATALOG = os.environ.get("TARN_CATALOG_URL", "http://127.0.0.1:8181")
TOKEN = os.environ["TARN_TOKEN"]
MYSQL = {
    "host": os.environ.get("MYSQL_HOST", "127.0.0.1"),
    "port": int(os.environ.get("MYSQL_PORT", "3306")),
    "user": os.environ.get("MYSQL_USER", "root"),
    "password": os.environ.get("MYSQL_PASSWORD", ""),
}
# Logins to one ClickHouse, as URLs: the first may write, and the second may only read.
CLICKHOUSE_WRITER = os.environ.get("CLICKHOUSE_URL", "http://127.0.0.1:8123")
CLICKHOUSE_READER = os.environ.get("CLICKHOUSE_READER_URL", CLICKHOUSE_WRITER)
# Only these statements justify loading a table again, and in the two cases named even they do not.
MAY_RELOAD = re.compile("ALTER|RENAME|binlog_format|binlog_row_image")
IN_PLACE = ("column-rename-drop-reorder", "ddl-that-changes-no-rows")


class Mismatch(Exception):
    """The product refused a step, or the lake differs from MySQL."""


def api(method: str, path: str, body: dict | None = None) -> dict:
    reply = requests.request(method, API + path, json=body, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=300)
    if not reply.ok:
        raise Mismatch(f"{method} {path} gave {reply.status_code}: {reply.text[:300]}")
    return reply.json() if reply.content else {}


def run_sql(script: str, database: str = "") -> None:
    client = ["mysql", "--no-defaults", "--default-character-set=utf8mb4", "--comments", "--protocol=tcp"]
    login = [f"--{key}={MYSQL[key]}" for key in ("host", "port", "user")]
    subprocess.run(
        client + login + ([database] if database else []),
        input=script.encode(),
        env=os.environ | {"MYSQL_PWD": MYSQL["password"]},
        stdout=subprocess.DEVNULL,
        check=True,
    )


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def exact_select(column: str, kind: str) -> str:
    """An expression that brings the column to the client without rounding or reinterpreting it."""
    if kind == "float":
        return f"{quoted(column)} + 0e0"
    if kind in ("bit", "year"):
        return f"CAST({quoted(column)} AS UNSIGNED)"
    if kind in ("date", "datetime", "timestamp", "time"):
        return f"CAST({quoted(column)} AS CHAR)"
    return quoted(column)


def iceberg_type(kind: str, declared: str) -> str:
    """The Iceberg type that a MySQL type must become."""
    sizes = [int(n) for n in re.findall(r"\d+", declared)]
    if kind in ("int", "bigint") and "unsigned" in declared:
        return "long" if kind == "int" else "decimal(20, 0)"
    if kind == "bit":
        return {1: "boolean", 64: "decimal(20, 0)"}.get(sizes[0], "long")
    if kind == "decimal":
        return f"decimal({sizes[0]}, {sizes[1]})" if sizes[0] <= 38 else "string"
    if kind in ("tinyint", "smallint", "mediumint", "year"):
        return "int"
    if kind in ("int", "float", "double", "date"):
        return kind
    if kind in ("time", "json", "enum", "set") or kind.endswith(("char", "text")):
        return "string"
    others = {"bigint": "long", "datetime": "timestamp", "timestamp": "timestamptz", "vector": "list<float>"}
    return others.get(kind, "binary")


def comparable(value: object, kind: str) -> object:
    """One form for a value from either side."""
    if value is None:
        return None
    if kind in ("date", "datetime", "timestamp"):
        if isinstance(value, str):
            try:
                value = (date if kind == "date" else datetime).fromisoformat(value)
            except ValueError:  # a date that does not exist is compared as text
                return value
        return value.astimezone(UTC).replace(tzinfo=None) if getattr(value, "tzinfo", None) else value
    if kind == "decimal":
        return Decimal(value)
    if kind == "vector" and isinstance(value, bytes):
        value = list(struct.unpack(f"<{len(value) // 4}f", value))
    return tuple(value) if isinstance(value, list) else value


def lake_values(row: dict, kinds: dict) -> tuple:
    row |= json.loads(row.get("_tarn_unmapped") or "{}")
    return tuple(comparable(row[column], kind) for column, kind in kinds.items())


def read_lake(namespace: str, name: str) -> tuple[dict, list[dict]]:
    """A table's types by column, and its rows."""
    table = RestCatalog("tarn", uri=CATALOG, token=TOKEN).load_table((namespace, name))
    return {f.name: str(f.field_type) for f in table.schema().fields}, table.scan().to_arrow().to_pylist()


def read_mirror(namespace: str, name: str, text_columns: set[str]) -> tuple[dict, list[dict]]:
    """The same from ClickHouse, whose strings are bytes."""

    def select(query: str) -> list[dict]:
        formats = {"default_format": "ArrowStream", "output_format_arrow_string_as_string": 0}
        reply = requests.post(CLICKHOUSE_READER, params=formats, data=query.encode(), timeout=300)
        if not reply.ok:
            raise Mismatch(f"{query} gave {reply.text[:300]}")
        return pyarrow.ipc.open_stream(reply.content).read_all().to_pylist()

    def plain(column: str, value: object) -> object:
        if value == []:  # an array cannot be null
            return None
        return value.decode() if column in text_columns and isinstance(value, bytes) else value

    table = f"{quoted(namespace)}.{quoted(name)}"
    types = {c["name"].decode(): re.sub(r"^Nullable\((.*)\)$", r"\1", c["type"].decode()) for c in select(f"DESCRIBE {table}")}
    return types, [{column: plain(column, value) for column, value in row.items()} for row in select(f"SELECT * FROM {table}")]


def clickhouse_type(iceberg: str) -> str:
    numbers = {"boolean": "Bool", "int": "Int32", "long": "Int64", "float": "Float32", "double": "Float64"}
    others = {"date": "Date32", "string": "String", "binary": "String", "list<float>": "Array(Float32)"}
    return "DateTime64(6, 'UTC')" if iceberg.startswith("timestamp") else (numbers | others).get(iceberg, iceberg.capitalize())


def sync_and_compare(job: str, database: str, mirror: bool, altered: bool = False) -> int:
    """Raises Mismatch unless every table of the database is in the lake, whole. Returns the rows compared."""
    replicated = api("POST", f"/jobs/{job}/sync")["tables"]
    compared = 0
    with pymysql.connect(**MYSQL, database=database, init_command="SET time_zone = '+00:00'") as connection:
        cursor = connection.cursor()
        cursor.execute("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")
        for name, _ in cursor.fetchall():
            cursor.execute(
                "SELECT column_name, data_type, column_type FROM information_schema.columns"
                " WHERE table_schema = %s AND CAST(table_name AS BINARY) = CAST(%s AS BINARY)"
                " ORDER BY ordinal_position",
                (database, name),
            )
            described = cursor.fetchall()
            kinds = {column: kind for column, kind, _ in described}
            cursor.execute(f"SELECT {', '.join(exact_select(*c) for c in kinds.items())} FROM {quoted(name)}")
            wanted = Counter(tuple(map(comparable, row, kinds.values())) for row in cursor)

            if name not in replicated:
                raise Mismatch(f"{name}: not among the job's tables")
            copy = (f"{job}_{database}", replicated[name]["destination"])
            mapped = {column: iceberg_type(kind, declared) for column, kind, declared in described}
            if mirror:
                types, rows = read_mirror(*copy, {column for column in mapped if mapped[column] == "string"})
                mapped = {column: clickhouse_type(iceberg) for column, iceberg in mapped.items()}
            else:
                types, rows = read_lake(*copy)
            types = {column: found for column, found in types.items() if not column.startswith("_tarn_")}
            if list(types) != list(mapped) or (types != mapped and not altered):  # an ALTER may leave a wider type
                raise Mismatch(f"{name}: the lake has columns {types}, not {mapped}")
            if replicated[name]["reloads"] and not altered:
                raise Mismatch(f"{name}: was loaded again, though the binlog says all that changed")
            found = Counter(lake_values(row, kinds) for row in rows)
            if found != wanted:
                missing, extra = wanted - found, found - wanted
                raise Mismatch(
                    f"{name}: {missing.total()} rows missing, such as {next(iter(missing), None)!r:.400};"
                    f" {extra.total()} extra, such as {next(iter(extra), None)!r:.400}"
                )
            compared += wanted.total()
    return compared


def check(case: Path, paused: bool, mirror: bool) -> int:
    _, before, after = re.split(r"^-- phase: (?:before|after)\s*$", case.read_text(), flags=re.MULTILINE)
    job = database = "case" + uuid.uuid4().hex[:8]
    run_sql(f"CREATE DATABASE {database}")
    run_sql(before, database)
    api("PUT", f"/jobs/{job}", {"source": "cases", "database": database, "destination": "cases_mirror" if mirror else "lake"})
    try:
        sync_and_compare(job, database, mirror)
        if paused:
            api("POST", f"/jobs/{job}/pause")
        run_sql(after, database)
        if paused:
            api("POST", f"/jobs/{job}/resume")
        altered = bool(MAY_RELOAD.search(after)) and case.stem not in IN_PLACE
        return sync_and_compare(job, database, mirror, altered)
    finally:
        api("DELETE", f"/jobs/{job}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paused", action="store_true", help="run the second phase while the job is paused")
    parser.add_argument("--mirror", action="store_true", help="replicate into ClickHouse instead of the lake")
    parser.add_argument("cases", nargs="+", type=Path)
    options = parser.parse_args()
    api("PUT", "/connections/cases", {"type": "mysql"} | MYSQL)
    if options.mirror:
        api("PUT", "/connections/cases_mirror", {"type": "clickhouse", "url": CLICKHOUSE_WRITER})
    failed = 0
    for case in options.cases:
        try:
            print(f"ok    {case.stem}: {check(case, options.paused, options.mirror)} rows")
        except Exception as error:  # a reader that cannot open the table is a failure too
            failed += 1
            print(f"FAIL  {case.stem}: {type(error).__name__}: {error}")
    print(f"{len(options.cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
