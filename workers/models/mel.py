"""The mel scale that both Canary and Whisper listen on."""

import torch
from torch import Tensor
from transformers.audio_utils import mel_filter_bank

from protocol.pcm import SAMPLE_RATE

HOP = 160


def mel_filters(fft_size: int, bands: int) -> Tensor:
    """The matrix from a power spectrum to mel bands: (frequencies, bands)."""
    filters = mel_filter_bank(fft_size // 2 + 1, bands, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney")
    return torch.from_numpy(filters).float()
