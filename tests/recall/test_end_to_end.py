import itertools
import json

import pytest

import zlavi
from recall.service import KEY, bomb, in_turn, reply, stall


@pytest.fixture(scope="module", autouse=True)
def siglip_on_disk():
    """Each test then cuts the network off."""
    zlavi.solve("A goal", ["sport", "food"], scorers="none", imaginers="text", cache=False)


@pytest.mark.parametrize("spec", ["bing", "recall"])
@pytest.mark.integration
def test_a_task_is_solved_through_faults(service, shared_data, monkeypatch, tmp_path, spec):
    monkeypatch.setenv("ZLAVI_DATA_DIR", str(shared_data / "benchmarks"))
    monkeypatch.delenv("SEARXNG_URL")
    folder = shared_data / "photos"
    credits_ = (folder / "credits.jsonl").read_text("utf-8").splitlines()[:6]
    photos = [(folder / json.loads(line)["path"]).read_bytes() for line in credits_]
    broken = [
        service.host(responder)
        for responder in [
            reply(status=500),
            reply(photos[0][: len(photos[0]) // 2]),
            reply(photos[0][:1000], Content_Length=len(photos[0])),
            reply(b"<html>Sign in</html>", Content_Type="image/jpeg"),
            reply(bomb()),
        ]
    ]
    first_faults = [stall, reply(status=429, Retry_After=1), reply(status=503)]
    good = [
        service.host(in_turn(fault, reply(photo)))
        for fault, photo in zip(itertools.cycle(first_faults[1:]), photos[1:])
    ]
    good.insert(0, service.host(in_turn(stall, reply(photos[0]))))
    pairs = itertools.cycle(zip(good[::2], good[1::2], strict=True))
    service.find = lambda _query: [*broken, *next(pairs)]
    service.faults += first_faults

    def solve(**request):
        return zlavi.solve(
            task="situation",
            limit=3,
            scorers="overlap",
            imaginers=spec,
            candidates=2,
            on_demand=False,
            options={spec: {"timeout": 1, "searches_per_minute": 1000}},
            **request,
        )

    result = solve(save=tmp_path / "run")
    texts = len(service.searches) - len(first_faults)
    assert result.items == 3
    assert result.counts["failed downloads"] == len(broken) * texts > 0
    assert len(result.parts) > 1
    assert all(skipped == {"rows": 0, "options": 0} for skipped in result.skipped.values())
    origins = {picture.origin for picture in result.pictures.values()}
    assert origins == {"https://example.test/5", "https://example.test/6"}
    assert KEY not in repr(zlavi.load_run(tmp_path / "run"))

    service.close()
    assert [one.fused for one in solve().answers] == [one.fused for one in result.answers]


@pytest.mark.integration
def test_picturing_labels_sends_none_of_the_texts(service):
    service.offer_pictures(2)
    texts = ["Quillon invoice overdue", "Quillon striker scored", "Quillon risotto recipe"]
    result = zlavi.solve(
        texts,
        ["sport", "food"],
        scorers="overlap",
        imaginers="recall",
        picture="labels",
        on_demand=False,
    )
    sent = " ".join(search.params["gsrsearch"] for search in service.searches).split()
    assert {"sport", "food"} <= set(sent)
    assert set(sent).isdisjoint(" ".join(texts).lower().split())
    assert result.skipped["pictures"]["rows"] == 0
