import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import zlavi
from synthesis.drawing import generator

PRELUDE = """
import json, os, signal, sys
from pathlib import Path
from synthesis.drawing import generator
drawer = generator(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3]), candidates=3)
"""
KILLED_AFTER_DRAWING_ITS_SECOND_BATCH = """
import torch
def state():
    flags = torch.is_grad_enabled(), torch.backends.cudnn.enabled, torch.backends.cudnn.allow_tf32
    return flags, torch.get_num_threads(), torch.get_default_dtype(), torch.get_rng_state().tolist()
torch.set_num_threads(1)
torch.backends.cudnn.enabled = torch.backends.cudnn.allow_tf32 = False
before = state()

from synthesis.random_dalle import small_pixel_decoder
from zlavi_dalle_mini.library import models
models.vqgan_detokenizer.Decoder = small_pixel_decoder

draw = drawer.draw
def draw_then_die(prompts):
    pictures = draw(prompts)
    assert state() == before
    if drawer.context.counts["pictures drawn"]:
        os.kill(os.getpid(), signal.SIGKILL)
    return pictures
drawer.draw = draw_then_die
drawer.picture_ids(["a flood"])
"""
CACHED = """
print(*drawer.picture_ids(["a flood"])[0], "torch" in sys.modules)
"""


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [("synthesis", "stable_diffusion", {"steps": 1}), ("dalle-mini", "dalle", {})],
)
@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_a_killed_run_resumes_and_leaves_torch_as_it_was(request, cache_dir, name, model, options):
    spec = f"{name}:{request.getfixturevalue(model)}"
    in_pairs = json.dumps(options | {"batch": 2})

    def run(script):
        command = [sys.executable, "-c", PRELUDE + script, spec, cache_dir, in_pairs]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    killed = run(KILLED_AFTER_DRAWING_ITS_SECOND_BATCH)
    assert killed.returncode == -signal.SIGKILL, killed.stderr

    resumed = generator(spec, cache_dir, options, candidates=3)
    [ids] = resumed.picture_ids(["a flood"])
    assert resumed.context.counts["pictures drawn"] == 1
    assert len(set(ids)) == 3
    assert run(CACHED).stdout.split() == [*ids, "False"]

    more = generator(spec, cache_dir, options, candidates=4)
    assert more.picture_ids(["a flood"])[0][:3] == ids
    assert more.context.counts["pictures drawn"] == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("synthesis", "Cannot get the model 'IDKiro/sdxs-512-dreamshaper'"),
        ("synthesis:./absent", "There is no model folder ./absent"),
        ("dalle-mini:mega", "Cannot get the model 'kuprel/min-dalle'"),
        ("dalle-mini:giga", "takes mini, mega or a folder, not 'giga'"),
    ],
)
def test_a_missing_model_gives_one_clear_message(name, message, hub):
    with pytest.raises(zlavi.ZlaviError, match=message):
        generator(name).picture_ids(["a flood"])


@pytest.mark.live
@pytest.mark.parametrize("name", ["synthesis", "dalle-mini:mini"])
def test_real_weights_draw_what_they_are_asked_for(name):
    import transformers

    texts = ["a red apple", "a lighthouse", "a sleeping cat"]
    drawer = generator(name, device="auto", precision="auto", candidates=1)
    images = [drawer.picture(id_).open() for [id_] in drawer.picture_ids(texts)]
    judge = transformers.pipeline(
        "zero-shot-image-classification", "google/siglip-base-patch16-224"
    )
    assert [ranked[0]["label"] for ranked in judge(images, candidate_labels=texts)] == texts
