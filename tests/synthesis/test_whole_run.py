import json
import os

import pytest

import tiny_models
import zlavi


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_with_its_models_on_disk_a_run_calls_nobody_and_says_nothing(
    hub, stable_diffusion, tmp_path, cli
):
    builders = {
        "sbert": tiny_models.encoder,
        "nli": tiny_models.entailment,
        "gpt": tiny_models.causal,
        "clip": tiny_models.clip,
    }
    hub.models = {f"tiny/{name}": build(tmp_path / name) for name, build in builders.items()}
    hub.models["tiny/synthesis"] = stable_diffusion
    scorers = [f"{name}:tiny/{name}" for name in ("sbert", "nli", "gpt")]
    vision, imaginer = "clip:tiny/clip", "synthesis:tiny/synthesis"
    text = "the quick brown fox " * 30  # Too long for most of them, of which the libraries warn.
    zlavi.Solver(
        scorers=scorers,
        vision=vision,
        imaginers=imaginer,
        options={"synthesis": {"steps": 1}},
        candidates=1,
        on_demand=False,
        cache=False,
    ).solve([text], ["sport", "cooking"])
    assert hub.downloads
    hub.requests.clear()

    command = ["solve", text, "--label", "sport", "--label", "cooking", "--json", "--no-on-demand"]
    command += [word for scorer in scorers for word in ("--scorer", scorer)]
    command += ["--vision", vision, "--imaginer", imaginer, "--candidates", 1]
    run = cli(*command, "--set", "synthesis.steps=1", env=os.environ | hub.environment)
    assert (run.returncode, run.stderr, hub.requests) == (0, "", [])
    assert json.loads(run.stdout)["counts"]["pictures drawn"]
