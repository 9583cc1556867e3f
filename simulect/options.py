"""Options that several commands share. One that is not given falls back on its `SIMULECT_*` variable."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from protocol.errors import SimulectError
from simulect.running import log_as_json

if TYPE_CHECKING:
    from protocol.settings import Settings

_NETWORK, _MODELS = "Network", "Models"

Data = Annotated[
    Path | None, Option(metavar="DIR", help="The folder for keys and lectures.", show_default="the user's data folder")
]
Server = Annotated[
    str | None, Option(metavar="URL", help="The mediator's address.", show_default="http://127.0.0.1:8000")
]
Spoken = Annotated[str, Option("--from", metavar="LANG", help="The spoken language, such as de or German.")]
NamedOrSpoken = Annotated[
    str | None, Option("--from", metavar="LANG", help="The spoken language.", show_default="the name's beginning")
]
Targets = Annotated[list[str] | None, Option("--to", metavar="LANG", help="A language to write. Repeat it for more.")]
Slides = Annotated[
    list[Path] | None, Option(metavar="DECK", help="Slides or a paper to take terms from. Repeat it for more.")
]
Glossary = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Terms and their translations: CSV, TSV, XLSX or one a line.")
]
Redis = Annotated[str | None, Option(metavar="URL", help="Keep the lecture log in Redis, not in the data folder.")]
KeepDays = Annotated[
    int | None, Option(metavar="N", help="Remove every lecture N days after its end.", show_default="never")
]
LogFormat = Annotated[Literal["text", "json"] | None, Option(help="Of standard error.", show_default="text")]
HealthPort = Annotated[int | None, Option(metavar="N", help="Answer /healthz and /readyz on this loopback port.")]
Fetch = Annotated[bool, Option("--fetch", help="Download and prepare the model, and exit.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
PrivacyUrl = Annotated[str | None, Option(metavar="URL", help="The privacy notice that students' pages link to.")]
Supervised = Annotated[bool, Option(hidden=True)]

Port = Annotated[
    int | None, Option(metavar="N", help="The port to listen on. 0 takes a free one.", rich_help_panel=_NETWORK)
]
Lan = Annotated[bool | None, Option("--lan", help="Let other machines connect.", rich_help_panel=_NETWORK)]
PublicUrl = Annotated[str | None, Option(metavar="URL", help="What every link begins with.", rich_help_panel=_NETWORK)]
Proxy = Annotated[
    str | None,
    Option(metavar="IP", help="The reverse proxy whose forwarded addresses are believed.", rich_help_panel=_NETWORK),
]
Certificate = Annotated[
    Path | None, Option(metavar="PEM", help="Serve HTTPS with this certificate.", rich_help_panel=_NETWORK)
]
TlsKey = Annotated[
    Path | None, Option(metavar="PEM", help="The certificate's key, if it is apart.", rich_help_panel=_NETWORK)
]

Speech = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="A Canary, Whisper or XSTNet model: a hub name or a folder.",
        show_default="nvidia/canary-1b-v2",
        rich_help_panel=_MODELS,
    ),
]
Asr = Annotated[
    str | None,
    Option(metavar="NAME", help="A recogniser: Parakeet, wav2vec2 or a speech model.", rich_help_panel=_MODELS),
]
Mt = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="A text translator, such as facebook/m2m100_418M, or an endpoint. Repeat it for more.",
        rich_help_panel=_MODELS,
    ),
]
Punctuation = Annotated[
    str | None,
    Option(metavar="NAME", help="The language model for text with no punctuation.", rich_help_panel=_MODELS),
]
Pace = Annotated[
    Literal["fast", "balanced", "careful"] | None,
    Option(help="Sooner subtitles, or steadier and better ones.", show_default="balanced", rich_help_panel=_MODELS),
]
Paces = Annotated[
    list[str] | None, Option("--pace", metavar="PACE", help="fast, balanced or careful. Repeat it for more.")
]
Slots = Annotated[
    int | None,
    Option(
        metavar="N",
        help="How many lectures to take at once.",
        show_default="as many as stay on time",
        rich_help_panel=_MODELS,
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"] | None,
    Option(help="Where models run.", show_default="auto", rich_help_panel=_MODELS),
]


def settings(given: dict[str, Any]) -> Settings:
    """From those of a command's arguments that are settings."""
    from protocol.settings import Settings

    if (given.get("log_format") or os.environ.get("SIMULECT_LOG_FORMAT")) == "json":  # Before another is refused.
        log_as_json()
    return Settings.load(
        **{name: value for name, value in given.items() if name in Settings.model_fields and value != []}
    )


def settings_by_pace(given: dict[str, Any]) -> list[Settings]:
    """For a command that compares the `paces` among its arguments."""
    return [settings(given | {"pace": pace}) for pace in dict.fromkeys(given["paces"] or [None])]


def require_picture(plot: Path | None) -> None:
    """Before the work, which may take long."""
    if plot and plot.suffix not in (".svg", ".png"):
        raise SimulectError(f"Cannot draw into {plot}. Name an .svg or .png file.")
