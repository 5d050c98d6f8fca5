import time
from email.utils import formatdate

import pytest

import zlavi
import zlavi_recall
from recall.service import PROVIDERS, png, ranks, reply, stall
from zlavi.testing import check_imaginer, check_plugin

every_provider = pytest.mark.parametrize("spec", PROVIDERS)


@every_provider
def test_the_plugin_keeps_the_contract(service, imaginer, spec):
    service.offer_pictures(3)
    check_plugin(zlavi_recall)
    check_imaginer(imaginer(spec))


@every_provider
def test_pages_are_read_in_rank_order_and_only_as_needed(service, imaginer, spec):
    service.offer_pictures(200)
    assert ranks(imaginer(spec).imagine("crane", 55)) == list(range(55))
    assert len(service.downloads) == 55
    assert len(service.searches) == (3 if "openverse" in spec else 2)


@every_provider
def test_results_can_run_out(service, imaginer, spec):
    assert imaginer(spec).imagine("crane", 10) == []
    service.offer_pictures(3)
    assert ranks(imaginer(spec).imagine("crane", 10)) == [0, 1, 2]


@every_provider
def test_a_text_without_words_is_not_sent(service, imaginer, spec):
    assert imaginer(spec).imagine(" ?!! ", 10) == []
    assert not service.searches


def test_openverse_is_not_read_past_its_depth(service, imaginer):
    service.results = [f"{service.url}/{number}" for number in range(300)]
    assert len(list(imaginer("recall:openverse")._provider.hits("crane"))) == 240


def test_paging_ends_when_a_page_repeats(service, imaginer):
    link = service.host(reply(png(0)))
    service.faults += [reply({"results": [{"img_src": link}]})] * 5
    assert [one.origin for one in imaginer("bing:searxng").imagine("crane", 10)] == [link]
    assert len(service.searches) == 2


@pytest.mark.parametrize(
    ("spec", "credit"),
    [
        ("recall:commons", "CC BY-SA 4.0, Ann & Bo, via Wikimedia Commons"),
        ("recall:openverse", "BY-SA 4.0, Ann & Bo, via Openverse"),
        ("bing:serpapi", "Licence unknown"),
        ("bing:searxng", "Licence unknown"),
    ],
)
def test_source_and_licence_are_cached_with_the_picture(service, imaginer, spec, credit):
    service.offer_pictures(1)
    [[picture_id]] = imaginer(spec).picture_ids(["crane"])
    picture = imaginer(spec).picture(picture_id)
    assert (picture.origin, picture.credit) == ("https://example.test/0", credit)


def test_origins_and_credits_are_plain(service, imaginer):
    link = service.host(reply(png(0)))
    result = {"url": link, "foreign_landing_url": "javascript:f()", "creator": "A\x1b[2J\nB"}
    service.faults.append(reply({"page_count": 1, "results": [result]}))
    [picture] = imaginer("recall:openverse").imagine("crane", 1)
    assert (picture.origin, picture.credit) == (link, "A [2J B, via Openverse")


@pytest.mark.parametrize("spec", PROVIDERS[:2])
def test_keyword_engines_get_shorter_queries_until_one_matches(service, imaginer, spec):
    asked = []
    service.offer_pictures(1)
    service.find = lambda query: asked.append(query) or service.results * (len(query.split()) < 3)
    text = "The floods, the worst floods in 50 years, have destroyed the bridge in town."
    assert len(imaginer(spec).imagine(text, 5)) == 1
    assert asked == ["floods worst destroyed bridge", "floods destroyed"]


@every_provider
def test_searches_outlast_passing_faults(service, imaginer, pauses, spec):
    service.offer_pictures(1)
    service.faults += [
        reply({"error": "Too many requests."}, 429, Retry_After=7),
        reply(b"<html>Bad gateway</html>", 502, Retry_After="soon"),
        stall,
        reply(b'{"results": [', Content_Length=500),
        reply(status=503, Retry_After=formatdate(time.time() + 100, usegmt=True)),
    ]
    assert len(imaginer(spec, timeout=0.5).imagine("crane", 1)) == 1
    assert pauses == [7, 2, 4, 8, pytest.approx(95, abs=5)]


def commons_page(links, **position):
    """The reply for files at these ranks. One with no link has no details in this reply."""
    pages = [{"index": rank} for rank in range(len(links))]
    for rank, link in enumerate(links):
        if link:
            file = {"url": link, "descriptionurl": f"https://example.test/{rank}"}
            pages[rank]["imageinfo"] = [file]
    return reply({"query": {"pages": pages}, "continue": position})


def test_commons_does_not_follow_a_lone_files_old_revisions(service, imaginer):
    service.offer_pictures(1)
    service.faults.append(commons_page(service.results, iistart="2020-01-01T00:00:00Z"))
    assert ranks(imaginer().imagine("crane", 5)) == [0]
    assert len(service.searches) == 1


def test_commons_ranks_a_page_whose_details_come_in_parts(service, imaginer):
    service.offer_pictures(3)
    first, second, third = service.results
    service.faults += [
        commons_page([None, None, None], iicontinue="A.jpg|1"),
        commons_page([None, second, None], iicontinue="B.jpg|1"),
        commons_page([first, None, third]),
    ]
    assert ranks(imaginer().imagine("crane", 5)) == [0, 1, 2]
    assert service.searches[-1].params["iicontinue"] == "B.jpg|1"


def test_only_wikimedia_is_sent_its_own_search_keyword(service, imaginer, monkeypatch):
    imaginer().imagine("crane", 1)
    monkeypatch.setattr("zlavi_recall.providers.commons.Commons.default_url", service.url)
    imaginer().imagine("crane", 1)
    sent = [search.params["gsrsearch"] for search in service.searches]
    assert sent == ["crane", "filetype:bitmap crane"]


def offer_openverse_thumbnails(service, responders):
    service.offer_pictures(len(responders))
    for number, (link, responder) in enumerate(zip(service.results, responders, strict=True)):
        path = f"/v1/images/{number}/thumb/"
        service.files[path], service.thumbnails[link] = responder, service.url + path


def test_openverse_gets_its_token_with_thumbnails_and_nobody_else(service, imaginer, monkeypatch):
    monkeypatch.setenv("OPENVERSE_TOKEN", "mine")
    offer_openverse_thumbnails(service, [reply(status=424)])
    imaginer("recall:openverse").imagine("crane", 1)
    assert [one.headers["Authorization"] for one in service.downloads] == ["Bearer mine", None]


def test_originals_serve_while_the_thumbnail_quota_is_spent(service, imaginer):
    offer_openverse_thumbnails(service, [reply(status=429, Retry_After=80_000)] * 6)
    openverse = imaginer("recall:openverse")
    assert ranks(openverse.imagine("crane", 1)) == [0]
    assert ranks(openverse.imagine("heron", 6)) == list(range(6))
    assert sum("thumb" in one.path for one in service.downloads) == 1


def test_commons_reports_lag_with_status_200(service, imaginer, pauses):
    service.offer_pictures(1)
    service.faults.append(reply({"error": {"code": "maxlag", "info": "Lagged"}}, Retry_After=5))
    assert len(imaginer("recall").imagine("crane", 1)) == 1
    assert pauses == [5]


BLOCKED = {"results": [], "unresponsive_engines": [["bing images", "CAPTCHA"]]}
THROTTLED = reply({"detail": "Request was throttled."}, 429, Retry_After=86_000)
SPENT = reply({"error": "Your account has run out of searches."}, 429)


@pytest.mark.parametrize(
    ("spec", "fault", "attempts", "message"),
    [
        *((spec, reply(status=503), 6, "HTTP 503") for spec in PROVIDERS),
        *((spec, reply(b"<html>Log in</html>"), 6, "expected JSON") for spec in PROVIDERS),
        *((spec, reply({}), 6, "HTTP 200") for spec in PROVIDERS),
        ("recall:commons", reply({"error": {"code": "badvalue", "info": "No"}}), 1, "badvalue"),
        ("recall:openverse", THROTTLED, 1, "retry after 86,000 s.*throttled"),
        ("bing:serpapi", SPENT, 1, "run out of searches"),
        ("bing:serpapi", reply({"error": "Invalid API key."}, 401), 1, "Invalid API key"),
        ("bing:searxng", reply(BLOCKED), 6, "bing images: CAPTCHA"),
        ("bing:searxng", reply(b"Forbidden", 403), 1, "add json to search.formats"),
        ("bing:searxng", reply({"results": [{"engine": "wikipedia"}]}), 1, "other engines"),
    ],
)
def test_a_failed_search_stops_the_run_which_then_resumes(
    service, imaginer, spec, fault, attempts, message
):
    service.offer_pictures(2)
    service.faults += [None, *[fault] * attempts]
    with pytest.raises(zlavi.UnavailableError, match=f"{spec} .*'heron'.*{message}"):
        imaginer(spec).picture_ids(["crane", "heron"])
    assert len(service.searches) == 1 + attempts
    assert [len(ids) for ids in imaginer(spec).picture_ids(["crane", "heron"])] == [2, 2]
    assert len(service.searches) == 2 + attempts


def test_a_service_that_is_off_is_named(service, imaginer):
    service.close()
    with pytest.raises(zlavi.UnavailableError, match=f"SearXNG at {service.url}: .*refused"):
        imaginer("bing").imagine("crane", 1)


@pytest.mark.parametrize(
    ("spec", "variable", "allowed"),
    [
        ("recall:commons", None, 10),
        ("recall:commons", "ZLAVI_CONTACT", 200),
        ("recall:openverse", None, 20),
        ("recall:openverse", "OPENVERSE_TOKEN", 100),
    ],
)
def test_searches_wait_at_the_rate_limit(service, imaginer, monkeypatch, spec, variable, allowed):
    def wait(seconds):
        raise InterruptedError(seconds)

    monkeypatch.setattr("pyrate_limiter.limiter.sleep", wait)
    if variable:
        monkeypatch.setenv(variable, "me")
    with pytest.raises(InterruptedError):
        imaginer(spec, searches_per_minute=None).picture_ids([f"w{n}" for n in range(300)])
    assert len(service.searches) == allowed


def test_commons_gets_the_contact_or_the_user_is_told_once(service, imaginer, monkeypatch, caplog):
    imaginer("recall").picture_ids(["crane", "heron"])
    monkeypatch.setenv("ZLAVI_CONTACT", "zoë@example.test")
    imaginer("recall").imagine("crane", 1)
    assert service.searches[-1].headers["User-Agent"].endswith(" (zo%C3%AB@example.test)")
    assert caplog.text.count("ZLAVI_CONTACT") == 1


def test_bing_uses_whichever_service_is_configured(service, imaginer, monkeypatch):
    service.offer_pictures(1)
    imaginer("bing").imagine("crane", 1)
    monkeypatch.delenv("SEARXNG_URL")
    imaginer("bing").imagine("crane", 1)
    assert [search.path for search in service.searches] == ["/search", "/search.json"]
    monkeypatch.delenv("SERPAPI_API_KEY")
    for spec, advice in [
        ("bing", "SERPAPI_API_KEY.*SEARXNG_URL"),
        ("bing:serpapi", "SERPAPI_API_KEY"),
        ("bing:searxng", "SEARXNG_URL"),
    ]:
        with pytest.raises(zlavi.ZlaviError, match=advice):
            imaginer(spec).picture_ids(["crane"])
    assert len(service.searches) == 2


def test_the_cache_tells_providers_and_filters_apart_but_not_keys(service, imaginer, monkeypatch):
    service.offer_pictures(2)
    for spec in PROVIDERS:
        imaginer(spec).picture_ids(["crane"])
    imaginer("bing:serpapi", safe_search=False).picture_ids(["crane"])
    assert [one.params.get("safeSearch") for one in service.searches[2:]] == ["strict", None, "off"]
    monkeypatch.setenv("SERPAPI_API_KEY", "another")
    monkeypatch.setenv("SEARXNG_URL", service.url.replace("//", "//me:new@") + "/")
    for spec in PROVIDERS:
        imaginer(spec, timeout=5).picture_ids(["crane"])
    assert len(service.searches) == 5
