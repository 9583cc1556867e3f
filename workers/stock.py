"""Models that run in transformers' own classes."""

import re
from pathlib import Path
from typing import Any

from transformers.utils import logging

_NOT_NEEDED = re.compile("embed_positions|final_logits_bias|masked_spec_embed|pooler")

logging.disable_progress_bar()  # type: ignore[no-untyped-call]
logging.set_verbosity_error()  # type: ignore[no-untyped-call]
logging.disable_default_handler()
logging.enable_propagation()


def load_weights(model_class: Any, folder: str | Path, **options: Any) -> Any:
    """A `.bin` file is read as tensors alone, so no code in it runs."""
    model, report = model_class.from_pretrained(folder, weights_only=True, output_loading_info=True, **options)
    if not all(map(_NOT_NEEDED.search, report["missing_keys"])):
        raise ValueError("weights are missing")  # transformers would make up random ones.
    return model
