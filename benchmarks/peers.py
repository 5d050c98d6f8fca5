"""zlavi against other libraries with their default settings, models loaded on both sides."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import zlavi
from benchmarks.tools import Line, sample, scorer, timed

_BART = "facebook/bart-large-mnli"
_MPNET = "sentence-transformers/all-mpnet-base-v2"
_GPT2 = "openai-community/gpt2"


def zero_shot_pipeline() -> Iterator[Line]:
    """The NLI scorer on the pipeline's own rows."""
    from transformers import pipeline

    classify = pipeline("zero-shot-classification", _BART)
    classify("Warm up", ["a", "b"])
    for name, few, many in [("situation", 4, 20), ("ag-news", 8, 100)]:
        questions = sample(name, many, "paper")
        texts, labels = [one.text for one in questions[:few]], list(questions[0].options)
        seconds = min(timed(classify, texts, labels, batch_size=size)[0] for size in (1, 4, 11, 44))
        yield _ours("nli", f"{name}: NLI", few / seconds, questions, few, None)


def sentence_transformers() -> Iterator[Line]:
    """SBERT against a default `encode`."""
    from sentence_transformers import SentenceTransformer

    model, questions = SentenceTransformer(_MPNET), sample("ag-news", 300, "paper")
    labels = model.encode(list(questions[0].similarity[0].options))
    seconds, vectors = timed(model.encode, [question.text for question in questions])
    yield _ours("sbert", "ag-news: SBERT", 300 / seconds, questions, 300, vectors @ labels.T)


def plain_loop() -> Iterator[Line]:
    """GPT-2 against one forward pass for each option."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(_GPT2),
        AutoTokenizer.from_pretrained(_GPT2),
    )

    @torch.inference_mode()
    def loop(questions: Sequence[zlavi.Question]) -> None:
        for (completion,) in (question.completion for question in questions):
            for option in completion.options:
                ids = tokenizer(completion.text + option, return_tensors="pt").input_ids
                model(ids, labels=ids)

    questions = sample("situation", 200, "paper")
    loop(questions[-1:])
    rate = 12 / timed(loop, questions[:12])[0]
    yield _ours("gpt:gpt2", "situation: GPT-2", rate, questions, 12, None, method="reciprocal")


def lm_eval() -> Iterator[Line]:
    """GPT-2 against lm-eval at its best batch size, on the same prompts."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    questions = sample("arc-easy", 100)
    requests = [
        Instance("loglikelihood", {}, (question.completion[0].text, option), 0)
        for question in questions
        for option in question.completion[0].options
    ]
    runs = []
    for size in (8, 32):
        peer = HFLM(_GPT2, batch_size=size, device="cpu")
        peer.loglikelihood(requests[:4], disable_tqdm=True)
        runs.append(timed(peer.loglikelihood, requests, disable_tqdm=True))
    seconds, found = min(runs)
    totals = iter(total for total, _ in found)
    theirs = [[next(totals) for _ in question.options] for question in questions]
    yield _ours("gpt:gpt2", "arc-easy: GPT-2", 100 / seconds, questions, 100, theirs, method="sum")


def _ours(
    spec: str,
    name: str,
    peer_rate: float,
    questions: list[zlavi.Question],
    same_rows: int,
    reference: Any,
    **options: object,
) -> Line:
    """Time a scorer on the peer's rows. Answers are compared with the peer's, or else fp32's."""
    rates, scores = {}, {}
    for precision in ("auto", "fp32"):
        score: Callable[..., Any] = scorer(spec, precision, **options).score
        rates[precision] = same_rows / timed(score, questions[:same_rows])[0]
        scores[precision] = score(questions)
    pairs = zip(scores["auto"], scores["fp32"] if reference is None else reference, strict=True)
    same = sum(np.argmax(ours) == np.argmax(theirs) for ours, theirs in pairs)
    return _line(name, peer_rate, rates["auto"]) | {
        "Ratio in fp32": rates["fp32"] / peer_rate,
        "Same answers": f"{same} of {len(questions)}",
    }


def _line(name: str, peer_rate: float, rate: float) -> Line:
    rates = {"Peer, rows/s": peer_rate, "zlavi, rows/s": rate, "Ratio": rate / peer_rate}
    return {"Case": name, **rates, "Ratio in fp32": "", "Same answers": ""}
