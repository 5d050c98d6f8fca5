"""A text with no pictures is remembered only as long as that can be trusted."""

import time
from types import SimpleNamespace

import pytest

import zlavi
from recall.service import PROVIDERS, in_turn, png, reply

KEYWORD_ENGINES, BING = PROVIDERS[:2], PROVIDERS[2:]


def found(web, *texts):
    return [len(ids) for ids in web.picture_ids(texts)]


@pytest.mark.parametrize("spec", BING)
def test_bings_empty_is_asked_again_by_the_next_run_only(service, imaginer, spec):
    bing = imaginer(spec)
    assert found(bing, "crane") == [0]
    assert bing.context.counts == {"texts with no pictures": 1}
    service.offer_pictures(2)
    assert found(bing, "crane") == [0]
    assert found(imaginer(spec), "crane") == [2]


@pytest.mark.parametrize("spec", BING)
def test_a_silent_block_stops_the_run(service, imaginer, spec):
    bing, texts = imaginer(spec), ["crane", "heron", "stork", "ibis"]
    with pytest.raises(zlavi.UnavailableError, match="finds nothing even for 'apple'"):
        found(bing, *texts)
    service.offer_pictures(2)
    assert found(bing, *texts) == [2] * 4


@pytest.mark.parametrize("spec", BING)
def test_many_true_empties_do_not_stop_the_run(service, imaginer, spec):
    service.offer_pictures(2)
    service.find = lambda query: [] if query.startswith("xq") else service.results
    assert found(imaginer(spec), *(f"xq{n}" for n in range(7)), "crane") == [0] * 7 + [2]


def test_serpapi_is_asked_again_past_its_own_cache(service, imaginer):
    service.offer_pictures(2)
    service.faults.append(reply({"search_metadata": {"status": "Success"}, "error": "No results"}))
    assert found(imaginer("bing:serpapi"), "crane") == [2]
    assert [one.params.get("no_cache") for one in service.searches] == [None, "true"]


@pytest.mark.parametrize("spec", KEYWORD_ENGINES)
def test_a_plain_empty_spends_no_quota_for_a_month(service, imaginer, monkeypatch, spec):
    assert found(imaginer(spec), "crane") == [0]
    service.offer_pictures(2)
    for days, pictures in [(29, 0), (31, 2)]:
        clock = SimpleNamespace(time=lambda days=days: time.time() + days * 86_400)
        monkeypatch.setattr("zlavi_recall.empties.time", clock)
        assert found(imaginer(spec), "crane") == [pictures]


@pytest.mark.parametrize("fault", [reply(status=403), reply(b"<html>Log in to the Wi-Fi</html>")])
def test_an_empty_from_failed_downloads_is_not_kept(service, imaginer, fault):
    service.offer(in_turn(fault, reply(png(0))))
    assert found(imaginer(), "crane") == [0]
    assert found(imaginer(), "crane") == [1]


def test_an_empty_that_commons_warns_about_is_not_kept(service, imaginer):
    service.offer_pictures(2)
    service.faults.append(reply({"batchcomplete": True, "warnings": {"search": {"warnings": "?"}}}))
    assert found(imaginer(), "crane") == [0]
    assert found(imaginer(), "crane") == [2]


@pytest.mark.parametrize("spec", PROVIDERS)
def test_empties_cached_by_release_0_1_0_are_asked_again(service, imaginer, spec):
    web = imaginer(spec)
    [kept] = web.store([zlavi.Picture(png(9))])
    stored = web.context.cache.shelf("pictures", [web.fingerprint, 2, None], list[str])
    stored.put({"crane": [], "heron": [kept]})
    service.offer_pictures(2)
    assert found(web, "crane", "heron") == [2, 1]
    assert found(imaginer(spec), "crane", "heron") == [2, 1]
    assert len(service.searches) == 1
