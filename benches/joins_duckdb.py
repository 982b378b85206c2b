"""Prints DuckDB's best milliseconds for joining l.csv and r.csv, once both are in memory.

Usage: joins_duckdb.py THREADS RUNS
"""

import sys
import time

import duckdb


def main() -> None:
    threads, runs = (int(argument) for argument in sys.argv[1:])
    db = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
    db.execute("CREATE TABLE l AS FROM 'l.csv'; CREATE TABLE r AS FROM 'r.csv'")
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        db.execute("CREATE TEMP TABLE result AS SELECT * FROM l JOIN r USING (key)")
        times.append(time.perf_counter() - started)
        db.execute("DROP TABLE result")
    print(min(times) * 1000)


if __name__ == "__main__":
    main()
