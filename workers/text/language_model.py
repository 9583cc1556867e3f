"""Any causal language model in transformers' format, asked how likely some continuations of a text are."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.pytorch_utils import Conv1D

from protocol.errors import SimulectError
from workers.compute.choice import choose_device
from workers.compute.device import Device
from workers.fetching import fetch_model
from workers.stock import load_weights


def _shared_length(sequences: Sequence[Sequence[int]]) -> int:
    return [*(len(set(tokens)) == 1 for tokens in zip(*sequences, strict=False)), False].index(False)


class _DeviceLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear | Conv1D, device: Device) -> None:
        super().__init__()
        weight = layer.weight.data.T if isinstance(layer, Conv1D) else layer.weight.data
        bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.data
        self._linear = device.linear(device.place(weight), device.place(bias))

    def forward(self, rows: Tensor) -> Tensor:
        return self._linear(rows.flatten(0, -2)).unflatten(0, rows.shape[:-1])  # type: ignore[no-any-return]


class LanguageModel:
    def __init__(self, name: str, device_name: str) -> None:
        folder = fetch_model(name, ["config.json", "tokenizer.json", "*.safetensors"], ["*config.json", "*.index.json"])
        kinds = AutoConfig.from_pretrained(folder).architectures or []
        if not any(kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in kinds):  # BERT would load, and guess.
            raise SimulectError(f"It is no causal language model, but {', '.join(kinds) or 'of an unknown kind'}.")
        torch.set_num_threads(1)  # Its passes are small, and the recogniser beside it needs the cores.
        self.device = choose_device(device_name, delicate=True)  # With seven bits, German nouns lose their capitals.
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = load_weights(AutoModelForCausalLM, folder, dtype="auto")
        for path in [path for path, _ in self.network.named_modules()]:
            if isinstance(layer := self.network.get_submodule(path), torch.nn.Linear | Conv1D):
                self.network.set_submodule(path, _DeviceLinear(layer, self.device))
        self.network.to(self.device.where, self.device.dtype).eval()
        self.reader().likelihoods("It", [" works."])  # A model that cannot do this fails now, and not in a lecture.

    def reader(self) -> Reader:
        return Reader(self)

    def encode(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        encoded = self._tokenizer([f"\n{text}" for text in texts], split_special_tokens=True)
        return [tuple(tokens) for tokens in encoded.input_ids]


class Reader:
    """Follows one text as it grows, so that each token of it is read once."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self._cache = model, DynamicCache()
        self._tokens: tuple[int, ...] = ()

    @torch.inference_mode()
    def likelihoods(self, text: str, continuations: Sequence[str]) -> list[float]:
        """Log probabilities, but for a term that all share. One pass takes them all, as the branches of a tree."""
        sequences = self._model.encode([text + continuation for continuation in continuations])
        trunk = _shared_length([tokens[:-1] for tokens in sequences])
        known = min(_shared_length([self._tokens, sequences[0]]), trunk - 1)
        paths = {tokens[:end]: None for tokens in sequences for end in range(known + 1, len(tokens))}
        rows = {path: row for row, path in enumerate(paths)}
        self._keep(known)
        scores = self._read(rows, known, first_wanted=trunk - 1 - known)
        self._keep(trunk)
        self._tokens = sequences[0][:trunk]
        steps = [[(rows[one[:at]] + known + 1 - trunk, one[at]) for at in range(trunk, len(one))] for one in sequences]
        return [float(scores[tuple(zip(*path, strict=True))].sum()) for path in steps]

    def _keep(self, length: int) -> None:
        if surplus := self._cache.get_seq_length() - length:
            self._cache.crop(-surplus)

    def _read(self, rows: dict[tuple[int, ...], int], known: int, first_wanted: int) -> Tensor:
        """A row for the last token of each path, which attends to that path alone."""
        device = self._model.device
        mask = torch.full((len(rows), known + len(rows)), torch.finfo(device.dtype).min)
        mask[:, :known] = 0
        for path, row in rows.items():
            if path[:-1] in rows:
                mask[row] = mask[rows[path[:-1]]]
            mask[row, known + row] = 0
        logits: Tensor = self._model.network(
            torch.tensor([[path[-1] for path in rows]], device=device.where),
            position_ids=torch.tensor([[len(path) - 1 for path in rows]], device=device.where),
            attention_mask=device.place(mask[None, None]),
            cache=self._cache,
            logits_to_keep=len(rows) - first_wanted,
        ).logits
        return logits[0].float().log_softmax(-1)
