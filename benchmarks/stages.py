"""How near each stage comes to the machine's limit, and what shortlists save."""

import json
from collections.abc import Callable, Iterator
from functools import partial

import zlavi
from benchmarks.tools import Line, data, loaded, sample, scorer, timed


def share_of_matrix_rate() -> Iterator[Line]:
    """Arithmetic in a stage's linear layers, over the whole stage's time, on the processor."""
    import torch

    from zlavi_clip.space import Space
    from zlavi_clip.through_transformers import TransformersVision
    from zlavi_torch import Runtime
    from zlavi_torch.packing import PackedLinear

    dtype = Runtime.detect("cpu").dtype
    square = torch.randn(2048, 2048).to(dtype)
    products = PackedLinear(square, None, dtype), partial(torch.mm, square)
    best = 2 * 2048**3 / min(timed(product, square)[0] for product in products * 10)
    yield {"Stage": f"One large product in {dtype}", "GFLOP/s": best / 1e9, "Share, %": 100}

    operations = []

    def count(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        if isinstance(layer, PackedLinear | torch.nn.Linear):
            operations.append(2 * inputs[0].numel() * layer.out_features)

    space, questions = Space(TransformersVision()), sample("ag-news", 512)
    photos = {
        path.name: zlavi.Picture(path.read_bytes())
        for path in sorted((data() / "photos").rglob("*.jpg"))[:45]
    }
    space.queries(["warm up"])
    space.embed_pictures([*photos][:5], photos.get)
    stages: dict[str, Callable[[], object]] = {
        "SBERT": partial(scorer("sbert", "auto").score, questions),
        "SigLIP texts": partial(space.queries, [question.text for question in questions[:160]]),
        "SigLIP pictures": partial(space.embed_pictures, [*photos], photos.get),
        "BART-MNLI": partial(scorer("nli", "auto").score, questions[:20]),
        "SmolLM2-1.7B": partial(scorer("gpt", "auto").score, questions[:12]),
    }
    with torch.nn.modules.module.register_module_forward_pre_hook(count):
        for name, stage in stages.items():
            operations.clear()
            seconds, _ = timed(stage)
            rate = sum(operations) / seconds
            yield {"Stage": name, "GFLOP/s": rate / 1e9, "Share, %": 100 * rate / best}


def shortlist(size: int = 60) -> Iterator[Line]:
    """SBERT and NLI on Banking77, with and without shortlists."""
    lines = (data() / "tuning/banking77.jsonl").read_text().splitlines()
    rows, labels = list(map(json.loads, lines[:size])), data() / "tuning/banking77.labels.txt"
    for on_demand in (False, True):
        solver = loaded(scorers=["sbert", "nli"], imaginers="none", on_demand=on_demand)
        result = solver.solve(rows, labels)
        yield {
            "On demand": on_demand,
            "Rows": result.items,
            "Seconds in NLI": result.seconds["nli"],
            "Accuracy": result.metrics["accuracy"],
        }


def drawing() -> Iterator[Line]:
    """A one-step generator against a plain diffusers loop."""
    from benchmarks import synthesis  # It imports torch, which would count in others' memory.

    yield synthesis.measure()


def drawing_precision() -> Iterator[Line]:
    """A one-step generator's rounding in each precision, against fp32."""
    from benchmarks import synthesis_precision

    yield from synthesis_precision.measure()
