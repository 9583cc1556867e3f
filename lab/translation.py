"""`simulect bench mt`: the MT worker against transformers' `generate`, on the lines of a text file."""

import queue
import time
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import sacrebleu

from lab.report import Row
from lab.samples import read_lines
from protocol.errors import SimulectError
from protocol.events import Segment
from protocol.languages import require_served
from protocol.messages import Open, Results, Translate
from protocol.settings import Settings
from workers.fetching import fetch_model
from workers.mt.conversion import family_of, fetch_translator
from workers.mt.engine import MtEngine
from workers.mt.loading import load_local
from workers.mt.local import LocalTranslator
from workers.mt.model import Decode
from workers.runtime import Reply

_AHEAD_LINES = 128  # As the mediator hands them over.
_BASELINE_BATCH = 32


def time_translation(settings: Settings, text: Path, reference: Path, source: str, target: str) -> list[Row]:
    """Both have the same beam and cores, and are loaded and warm. The baseline has float32 and sorted batches."""
    lines, expected = read_lines(text), read_lines(reference)
    if len(lines) != len(expected) or not any(lines):
        raise SimulectError(f"{text} and {reference} must have a sentence a line, and as many lines. Check them.")
    if len(settings.mt) != 1 or "://" in settings.mt[0]:
        raise SimulectError("This benchmark takes one model. Name it with --mt, by its hub name or its folder.")
    if family_of(fetch_translator(settings.mt[0])) == "xstnet":
        raise SimulectError("transformers cannot run XSTNet, so there is no baseline. Name another model with --mt.")
    translator = load_local(settings.mt[0], settings)
    pairs = [pair for service in translator.services for pair in service.pairs]
    require_served(source, (pair[0] for pair in pairs), "The model does not translate from {}")
    require_served(target, (pair[1] for pair in pairs if pair[0] == source), "The model does not translate into {}")

    def measure(system: str, translate: Callable[[Sequence[str]], list[str]]) -> Row:
        translate(lines[:2])
        began, used = time.perf_counter(), time.process_time()
        translations = translate(lines)
        times = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - used}
        chrf = sacrebleu.corpus_chrf(translations, [expected]).score
        return {"system": system, "beam": translator.policy.beam, **times, "chrf": chrf}

    rows = [
        measure("Simulect", lambda some: _through_engine(translator, some, source, target)),
        measure("transformers' generate", _baseline(settings.mt[0], translator, source, target)),
    ]
    return [row | {"speed": float(rows[1]["seconds"]) / float(row["seconds"])} for row in rows]


def _through_engine(translator: LocalTranslator, lines: Sequence[str], source: str, target: str) -> list[str]:
    engine, replies = MtEngine(translator, 1), queue.SimpleQueue[Reply]()
    segments = [
        Segment(lang=source, segment=n, committed=line, final=True, start=0, end=0) for n, line in enumerate(lines)
    ]
    orders = [Translate(stream=0, segment=segment, urgent=False) for segment in segments]
    translations: dict[int, str] = {}
    engine.turn([Open(stream=0, media="text", source=source, targets=[target])], replies.put)
    sent = 0
    while len(translations) < len(lines):
        engine.turn(orders[sent : (sent := len(translations) + _AHEAD_LINES)], replies.put)
        if not isinstance(reply := replies.get(), Results):
            raise SimulectError("The model failed. See the error above.")
        translations |= {segment.segment: segment.text for segment in reply.segments}
    engine.close()
    return [translations[number] for number in range(len(lines))]


def _baseline(name: str, translator: LocalTranslator, source: str, target: str) -> Callable[[Sequence[str]], list[str]]:
    import torch
    import transformers

    from workers.stock import load_weights

    folder, device = fetch_model(name, ["config.json"]), translator.model.device
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
    model = load_weights(transformers.AutoModelForSeq2SeqLM, folder, dtype=torch.float32).to(device)

    def translate(lines: Sequence[str]) -> list[str]:
        readings = sorted(
            ((translator.model.reading(line, source, target), number) for number, line in enumerate(lines)),
            key=lambda numbered: len(numbered[0].source),
        )
        translations: dict[int, str] = {}
        for numbered in batched(readings, _BASELINE_BATCH, strict=False):
            batch, numbers = zip(*numbered, strict=True)
            ids = [tokenizer.convert_tokens_to_ids(reading.source) for reading in batch]
            written = model.generate(
                **tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(device),
                forced_bos_token_id=next(iter(tokenizer.convert_tokens_to_ids(batch[0].start)), None),
                num_beams=translator.policy.beam,
                early_stopping=True,
                max_new_tokens=Decode(batch[-1], [], 1).most_tokens,
            )
            translations.update(zip(numbers, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True))
        return [translations[number] for number in range(len(lines))]

    return translate
