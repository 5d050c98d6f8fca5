import os
import subprocess
import sys
import warnings

import pytest
import torch

import mock_devices
import zlavi
from zlavi_torch import Runtime

GIB = 2**30


@pytest.fixture
def bf16_processor(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    for name in ("ATEN_CPU_CAPABILITY", "ONEDNN_MAX_CPU_ISA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(  # torch itself reads the variable only once.
        "torch.backends.cpu.get_cpu_capability",
        lambda: os.environ.get("ATEN_CPU_CAPABILITY", "avx512").upper(),
    )


def test_precision_follows_capability_unless_chosen(monkeypatch, bf16_processor):
    assert Runtime.detect("cpu").precision == "bf16"
    assert Runtime.detect("cpu", "fp16").precision == "fp16"
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    assert Runtime.detect("cpu").precision == "fp32"


@pytest.mark.parametrize(
    ("variable", "value", "precision"),
    [
        ("ATEN_CPU_CAPABILITY", "avx2", "fp32"),
        ("ONEDNN_MAX_CPU_ISA", "AVX2", "fp32"),
        ("DNNL_MAX_CPU_ISA", "avx512_core", "fp32"),
        ("ONEDNN_MAX_CPU_ISA", "AVX512_CORE_BF16", "bf16"),
    ],
)
def test_a_limit_on_instructions_counts_even_with_a_warm_cache(
    monkeypatch, bf16_processor, variable, value, precision
):
    context = zlavi.Context(zlavi.Settings(device="cpu"))
    assert Runtime.of(context).precision == "bf16"
    monkeypatch.setenv(variable, value)
    assert Runtime.of(context).precision == precision


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        (("cuda", 4, (7, 5)), Runtime("cuda", "fp16", 4 * GIB)),
        (("cuda", 24, (8, 9)), Runtime("cuda", "bf16", 24 * GIB)),
        (("mps",), Runtime("mps", "fp16")),
    ],
)
def test_an_accelerator_is_used_without_a_word(monkeypatch, caplog, device, expected):
    mock_devices.install(monkeypatch, *device)
    assert Runtime.of(zlavi.Context()) == expected
    assert not caplog.messages


def test_an_old_card_means_the_processor_with_one_notice_for_each_run(monkeypatch, caplog):
    mock_devices.install(monkeypatch, "cuda", 8, (6, 1))
    cache = zlavi.Cache()
    first, second = zlavi.Context(cache=cache), zlavi.Context(cache=cache)
    assert {Runtime.of(context).device for context in (first, first, second)} == {"cpu"}
    notice = f"Running on the processor, since the GPU cannot be used: {mock_devices.NO_KERNEL}"
    assert caplog.messages == [notice, notice]
    with pytest.raises(zlavi.UnavailableError, match="Cannot use the device 'cuda': .* no kernel"):
        Runtime.detect("cuda")


def test_a_card_that_failed_once_is_tried_again(monkeypatch):
    context = zlavi.Context()
    with monkeypatch.context() as at_first:
        mock_devices.install(at_first, "cuda", 8, (6, 1))
        assert Runtime.of(context).device == "cpu"
    mock_devices.install(monkeypatch, "cuda", 8)
    assert Runtime.of(context).device == "cuda"


def test_an_old_driver_means_the_processor_with_a_notice(monkeypatch, caplog):
    def unavailable(check_available):
        warnings.warn("CUDA initialization: The NVIDIA driver is too old", stacklevel=1)

    monkeypatch.setattr(torch.accelerator, "current_accelerator", unavailable)
    assert Runtime.of(zlavi.Context()).device == "cpu"
    assert "driver is too old" in caplog.text


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_an_absent_device_is_explained(device):
    with pytest.raises(zlavi.UnavailableError, match=f"Cannot use the device '{device}'"):
        Runtime.detect(device)


FORKED = """
import multiprocessing, torch
from zlavi_torch import Runtime

torch.set_num_threads(2)
network = Runtime("cpu", "fp32").prepare(torch.nn.Sequential(torch.nn.Linear(512, 512)))

def work():
    return network(torch.ones(512, 512)).softmax(-1)[0].argmax().item()

expected = work()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(work).get(timeout=20) == expected
assert torch.get_num_threads() == 2
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_worker_forked_after_work_on_several_threads_answers():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FORKED], env=environment, check=True)
