"""`simulect status`."""

import json

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from clients.requests import ask
from protocol.keys import find_key
from protocol.settings import Settings


async def show_status(settings: Settings, *, as_json: bool) -> None:
    state = await ask("GET", f"{settings.server}/api/status", find_key(settings, "worker"), timeout=30)
    if as_json:
        print(json.dumps(state))
        return
    table = Table("Kind", "Worker, model and device", Column("Slots in use", justify="right"), box=box.SIMPLE_HEAD)
    for worker in state["workers"]:
        table.add_row(worker["kind"], Text(worker["name"]), f"{worker['busy']} of {worker['slots']}")
    console = Console(highlight=False, width=None if Console().is_terminal else 300)
    console.print(
        f"Lectures: {state['lectures']}. Waiting for a worker: {state['waiting']}. "
        f"Viewers: {state['viewers']}. Longest lag: {state['longest_lag']:.1f} s."
    )
    console.print(table if state["workers"] else "No worker is connected.")
