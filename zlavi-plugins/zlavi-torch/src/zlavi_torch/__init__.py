"""What zlavi's model plugins share. Importing this package does not import torch."""

from zlavi_torch.batching import Batcher, padded
from zlavi_torch.checkpoint import Checkpoint
from zlavi_torch.component import TorchComponent, TorchGenerator
from zlavi_torch.embedding import TextEncoder
from zlavi_torch.language import all_in_english, has_english_options, is_english
from zlavi_torch.lean import LeanText
from zlavi_torch.model import Model
from zlavi_torch.runtime import Runtime

__all__ = [
    "Batcher",
    "Checkpoint",
    "LeanText",
    "Model",
    "Runtime",
    "TextEncoder",
    "TorchComponent",
    "TorchGenerator",
    "all_in_english",
    "has_english_options",
    "is_english",
    "padded",
]
