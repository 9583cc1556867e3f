"""Loads the language model in the background, so that no other stream waits for it or for torch."""

import logging
import threading
import time
from typing import TYPE_CHECKING

from protocol.errors import SimulectError
from protocol.settings import Settings

if TYPE_CHECKING:
    from workers.text.language_model import LanguageModel

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"

logger = logging.getLogger(__name__)


def load_language_model(settings: Settings) -> LanguageModel:
    name = settings.punctuation or DEFAULT_MODEL
    try:
        from workers.text.language_model import LanguageModel

        return LanguageModel(name, settings.device)
    except Exception as error:  # transformers raises many kinds for a model that it cannot use.
        cause = str(error).strip().partition("\n")[0]
        raise SimulectError(f"{name} did not load. Check --punctuation. {cause}") from None


class ModelLoader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.model: LanguageModel | None = None
        self._idle, self._began = threading.Event(), 0.0
        self._idle.set()

    @property
    def is_loading(self) -> bool:
        return not self._idle.is_set()

    @property
    def seconds_loading(self) -> float:
        return time.monotonic() - self._began

    def start(self) -> None:
        """After a failure, each call tries again."""
        if not self.model and not self.is_loading:
            self._idle.clear()
            self._began = time.monotonic()
            threading.Thread(target=self._load, name="language model", daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        self._idle.wait(seconds)

    def _load(self) -> None:
        try:
            self.model = load_language_model(self._settings)
        except SimulectError as error:
            logger.error("Punctuation follows pauses only. %s", error)
        finally:
            self._idle.set()
