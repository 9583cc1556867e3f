"""Benchmark results, as tables for people or as one JSON object."""

import json
import math
import os
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

Row = dict[str, str | float]


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = (
        [line.partition(": ")[2] for line in info.read_text().splitlines() if "model name" in line]
        if info.exists()
        else []
    )
    return f"{os.cpu_count()} cores of {names[0] if names else platform.processor() or platform.machine()}"


def report(tables: Mapping[str, Sequence[Row]], *, as_json: bool) -> None:
    if as_json:
        rounded = {
            name: [{key: _rounded(value) for key, value in row.items()} for row in rows]
            for name, rows in tables.items()
        }
        print(json.dumps({"machine": machine()} | rounded))
        return
    console = Console(width=200)
    console.print(machine(), markup=False, highlight=False)
    for rows in filter(None, tables.values()):
        is_text = {key: isinstance(value, str) for row in rows for key, value in row.items()}
        table = Table(
            *(Column(key, justify="left" if text else "right") for key, text in is_text.items()), box=box.SIMPLE_HEAD
        )
        for row in rows:
            cells = (row.get(key, "") for key in is_text)
            table.add_row(*(Text(f"{cell:.2f}" if isinstance(cell, float) else str(cell)) for cell in cells))
        console.print(table)


def _rounded(value: str | float) -> str | float | None:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 3)
    return value
