"""Translation quality against lag."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from lab.peer import LIVE_NAME
from lab.report import Row


def plot(results: Sequence[Row], path: Path) -> None:
    """A panel for each translated recording."""
    translations = [row for row in results if row["lang"] != row["source"]]
    recordings = list(dict.fromkeys(row["recording"] for row in translations))
    figure = Figure(figsize=(6 * max(1, len(recordings)), 3.8), layout="constrained")
    for n, recording in enumerate(recordings, 1):
        axes, rows = (
            figure.add_subplot(1, len(recordings), n),
            [row for row in translations if row["recording"] == recording],
        )
        for row, marker in zip(rows, "soD^vP" * len(rows), strict=False):
            colour = "#a0522d" if row["system"] == LIVE_NAME else "#1f5fa8"
            axes.plot(float(row["lag"]), float(row["chrf"]), marker, color=colour, label=row["system"])
        axes.set_title(f"{recording}, {rows[0]['source']} → {rows[0]['lang']}", parse_math=False)
        axes.set(xlabel="Lag in seconds (less is better)", ylabel="chrF (more is better)")
        axes.margins(0.15)
        axes.set_xlim(left=0)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
