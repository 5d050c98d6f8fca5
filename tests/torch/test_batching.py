import logging
import warnings

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import zlavi
from zlavi_torch import Batcher


@given(st.lists(st.integers(0, 300)), st.integers(1, 2000))
def test_batches_cover_every_input_within_the_budget(sizes, budget):
    lengths = dict(enumerate(sizes))
    batches = list(
        Batcher(budget, zlavi.Progress(), "").run(lengths, lambda keys: [-k for k in keys])
    )
    assert sorted(item for batch in batches for item in batch.items()) == [(k, -k) for k in lengths]
    assert all(len(one) == 1 or len(one) * max(map(lengths.get, one)) <= budget for one in batches)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory."),
        RuntimeError("MPS backend out of memory"),
        RuntimeError("Invalid buffer size: 16.00 GB"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes."),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes."),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        MemoryError(),
    ],
)
def test_the_budget_shrinks_until_a_batch_fits(error):
    def forward(keys, room=3):
        if len(keys) > room:
            raise error
        return keys

    batcher, lengths = Batcher(1000, zlavi.Progress(), "Scoring"), dict.fromkeys(range(50), 10)
    assert sum(map(len, batcher.run(lengths, forward))) == 50
    assert batcher.budget < 40
    with pytest.raises(zlavi.UnavailableError, match="out of memory on a single input"):
        list(batcher.run(lengths, lambda keys: forward(keys, room=0)))


def test_another_error_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="size"):
        list(
            Batcher(9, zlavi.Progress(), "").run({"a": 1}, lambda _: torch.ones(2) @ torch.ones(3))
        )


def test_a_librarys_warnings_are_held_back_but_not_the_programs(caplog, recwarn):
    def forward(keys):
        logging.getLogger("diffusers.pipelines").warning("This text was cut: ...")
        warnings.warn_explicit("deprecated", FutureWarning, "x.py", 1, module="transformers.x")
        logging.getLogger("program").warning("kept")
        return keys

    list(Batcher(9, zlavi.Progress(), "").run({"a": 1}, forward))
    assert caplog.messages == ["kept"]
    assert not recwarn
    assert logging.getLogger("diffusers").isEnabledFor(logging.WARNING)
