"""Runs inside spark-submit and answers crawlite's requests. session.rs is the other end."""

import itertools
import json
import os
import queue
import socket
import struct
import threading
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pyspark.sql import DataFrame, SparkSession

ROWS_PER_LINE = 1000
SETTINGS = {
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.warehouse.dir": os.path.join(os.path.dirname(__file__), "warehouse"),
    # The dialect that the reports are written in, whatever the cluster's defaults are.
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.orderByOrdinal": "true",
    "spark.sql.groupByAliases": "true",
    "spark.sql.crossJoin.enabled": "true",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    # A part that cannot be read must fail the job, not drop out of the answer.
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # As in SQLite, "a" is a name (which needs ANSI mode), and ${a} is nothing special even in an
    # argument.
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.variable.substitute": "false",
    # Or the small tables that views.sql caches would each be 200 tasks to read.
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    # Nobody reads these, and they cost seconds.
    "spark.ui.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.log.level": "WARN",
}


def cell(value: Any) -> dict[str, Any] | None:
    """Turns Spark's many types into SQLite's five."""
    if value is None or value != value:  # noqa: PLR0124 - SQLite has NULL for NaN
        return None
    if isinstance(value, str):
        return {"text": value}
    is_whole = isinstance(value, Decimal) and value.as_tuple().exponent == 0
    if isinstance(value, int) or (is_whole and abs(value) < 2**63):
        return {"integer": int(value)}
    if isinstance(value, (float, Decimal)):
        return {"real": int.from_bytes(struct.pack(">d", value), "big")}
    if isinstance(value, (bytes, bytearray)):
        return {"blob": list(value)}
    if isinstance(value, (list, tuple, dict)):
        return {"text": json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)}
    return {"text": str(value)}


def exported(spark: SparkSession, path: str | None, columns: list[list[str]]) -> DataFrame:
    """A table's parts in today's columns. What an older export lacks is NULL, or has no rows."""
    if path is None:
        nulls = [f"CAST(NULL AS {kind}) AS `{name}`" for name, kind in columns]
        return spark.range(0).selectExpr(*nulls, "'' AS Part")
    schema = ", ".join(f"`{name}` {kind}" for name, kind in columns)
    parts = spark.read.schema(schema).parquet(path, pathGlobFilter="*.parquet")
    return parts.selectExpr("*", "_metadata.file_name AS Part")


def answer(spark: SparkSession, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "view" in request:
        exported(spark, request["path"], request["columns"]).createTempView(request["view"])
        return
    by_name = {name[1:]: value for name, value in request["bound"] if name != "?"}
    frame = spark.sql(request["sql"], by_name or [value for _, value in request["bound"]] or None)
    if not frame.columns:
        return
    if request["limit"] is not None:
        frame = frame.limit(request["limit"])
    # One partition at a time, in order, so that the driver need not hold the whole result.
    rows = ([cell(value) for value in row] for row in frame.toLocalIterator(True))
    # The first rows come before the header, so that a job that fails prints nothing.
    batch = list(itertools.islice(rows, ROWS_PER_LINE))
    yield {"columns": frame.columns}
    while batch:
        yield {"rows": batch}
        batch = list(itertools.islice(rows, ROWS_PER_LINE))


def cause(error: Exception) -> str:
    """One line, from the innermost of Spark's own errors: they name the file or the column."""
    messages = [str(error)]
    java = getattr(error, "java_exception", None)
    while java is not None:
        messages.append(java.getMessage() or java.toString())
        java = java.getCause()
    classified = [message for message in messages if message.lstrip().startswith("[")]
    return (classified or messages)[-1].strip().partition("\n")[0].rstrip(";")


def main() -> None:
    connection = socket.create_connection(("127.0.0.1", int(os.environ["CRAWLITE_PORT"])))
    connection.sendall(os.environ["CRAWLITE_TOKEN"].encode())
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            for line in connection.makefile("rb"):
                requests.put(line)
        finally:
            # Even in the middle of a job. A status other than 0 makes spark-submit shut down.
            os._exit(1)

    def send(message: object) -> None:
        connection.sendall(json.dumps(message).encode() + b"\n")

    threading.Thread(target=listen, daemon=True).start()
    try:
        spark = SparkSession.builder.appName("crawlite").config(map=dict(SETTINGS)).getOrCreate()
        spark.range(1, numPartitions=1).collect()
        while True:
            send("done")
            for message in answer(spark, json.loads(requests.get())):
                send(message)
    except Exception as error:  # noqa: BLE001 - crawlite reports whatever it is
        send({"error": cause(error)})
    finally:
        connection.shutdown(socket.SHUT_WR)
        os._exit(1)


if __name__ == "__main__":
    main()
