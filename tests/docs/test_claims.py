"""The default solver, on real models, does what the manual says."""

import pytest

import zlavi
from swatches import Swatches


@pytest.fixture(scope="module")
def solver():
    return zlavi.Solver(cache=False)


def test_awkward_texts_and_labels_get_right_answers(solver):
    labels = ["sport, {games}: [b]/play", "cooking/food", "money"]
    texts = {
        "The striker scored twice. " + "The match went on and the fans sang. " * 1200: 0,
        "⚽🏀🎾": 0,
        "🍕 寿司 and soup": 1,
        "$1,000,000": 2,
    }
    *answers, digits = solver.solve([*texts, "12345"], labels).answers
    assert [answer.chosen[0] for answer in answers] == list(texts.values())
    assert sum(digits.fused) == pytest.approx(1)


def test_500_labels(solver):
    labels = [*(f"ticket {number}" for number in range(499)), "football"]
    assert solver.solve("The striker scored twice", labels).answers[0].answer == "football"


def test_imagination_knows_what_things_look_like(solver):
    colours = {"bananas": "yellow", "grass": "green", "strawberries": "red", "flamingos": "pink"}
    result = solver.solve(list(colours), list(colours.values()), task="property:color")
    assert [answer.answer for answer in result.answers] == list(colours.values())


def test_imagination_helps_on_a_sample_of_vicomte(solver, shared_data, monkeypatch):
    monkeypatch.setenv("ZLAVI_DATA_DIR", str(shared_data / "benchmarks"))
    result = solver.solve(task="vicomte-color", limit=40)
    assert result.metrics["accuracy"] > result.parts["encoders"]["accuracy"] + 5


def test_models_on_disk_load_without_the_network(monkeypatch, toy_registry):
    def use():
        solver = zlavi.Solver(cache=False, on_demand=False, imaginers="swatches", registry=registry)
        return solver.solve("A late goal", ["sport", "food"]).answers[0].answer

    registry = toy_registry("zlavi_imaginers", zlavi.Factory("swatches", Swatches))
    assert use() == "sport"
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", None)
    monkeypatch.setattr(
        "socket.getaddrinfo", lambda host, *_, **__: pytest.fail(f"Looked up {host}")
    )
    assert use() == "sport"
