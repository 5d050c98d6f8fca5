import gzip
import io
import threading
import time

import numpy as np
import pytest
from PIL import Image

import zlavi
from recall.service import bomb, endless, in_turn, png, ranks, reply, stall

PASSING = {
    "429": reply(status=429),
    "500": reply(status=500),
    "stall": stall,
    "cut short": reply(png(0)[:60], Content_Length=999),
}
LASTING = {
    "404": reply(status=404),
    "empty": reply(),
    "HTML": reply(b"<html>No hotlinking</html>", Content_Type="image/png"),
    "truncated": reply(png(0)[:60]),
    "pixel bomb": reply(bomb()),
    "gzip bomb": reply(gzip.compress(png(0) + bytes(21_000_000), 1), Content_Encoding="gzip"),
    "flood": endless(b"HTTP/1.0 200 OK\r\n\r\n" + png(0), bytes(1_000_000), pause=0),
    "redirect loop": reply(status=302, Location="/files/0"),
}


@pytest.mark.parametrize("fault", PASSING | LASTING)
def test_the_next_result_replaces_a_bad_one(service, imaginer, fault):
    service.offer((PASSING | LASTING)[fault], reply(png(1)), reply(png(2)), reply(png(3)))
    recall = imaginer(timeout=0.5)
    assert ranks(recall.imagine("crane", 2)) == [1, 2]
    assert recall.context.counts == {"failed downloads": 1}


@pytest.mark.parametrize("fault", LASTING)
def test_a_lone_dead_link_means_no_pictures(service, imaginer, fault):
    service.offer(LASTING[fault])
    assert imaginer().imagine("crane", 2) == []


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_not_cached_as_no_pictures(service, imaginer, fault):
    service.offer(in_turn(*[PASSING[fault]] * 3, reply(png(1))), LASTING["404"])
    with pytest.raises(zlavi.UnavailableError, match="2 of 2 downloads failed"):
        imaginer(timeout=0.5).picture_ids(["crane"])
    assert len(imaginer().picture_ids(["crane"])[0]) == 1


def test_a_block_on_every_download_fails_early(service, imaginer):
    service.offer(*[reply(status=403)] * 200)
    with pytest.raises(
        zlavi.UnavailableError, match=r"20 of 20 downloads failed \(HTTP 403.*ZLAVI_CONTACT"
    ):
        imaginer().imagine("crane", 10)


def test_an_outage_that_starts_midway_is_a_failure(service, imaginer):
    service.offer(reply(png(0)), *[reply(status=503)] * 9)
    with pytest.raises(zlavi.UnavailableError, match="9 of 10 downloads failed"):
        imaginer().imagine("crane", 10)


def test_a_download_obeys_retry_after(service, imaginer, pauses):
    service.offer(in_turn(reply(status=429, Retry_After=3), reply(png(0))))
    assert ranks(imaginer().imagine("crane", 1)) == [0]
    assert pauses == [3]


def test_duplicates_by_link_or_content_are_dropped(service, imaginer):
    link = service.host(reply(png(0)))
    service.offer(link, link, reply(png(0)), reply(png(1)))
    assert ranks(imaginer().imagine("crane", 2)) == [0, 3]
    assert len(service.downloads) == 3


def test_the_original_stands_in_for_a_failed_thumbnail(service, imaginer):
    service.offer_pictures(2)
    thumbnails = map(service.host, [reply(png(5, (8, 8))), reply(status=424)])
    service.thumbnails = dict(zip(service.results, thumbnails, strict=True))
    pictures = imaginer("recall:openverse").imagine("crane", 2)
    assert [picture.open().size for picture in pictures] == [(8, 8), (16, 16)]


def test_a_large_picture_is_stored_small(service, imaginer):
    original = png(0, (1024, 768))
    service.offer(reply(original))
    [picture] = imaginer().imagine("crane", 1)
    expected = Image.open(io.BytesIO(original)).resize((512, 384))
    assert np.abs(np.asarray(picture.open(), float) - np.asarray(expected)).mean() < 3


@pytest.mark.parametrize(("spec", "at_once"), [("recall:commons", 2), ("bing", 8)])
def test_downloads_run_as_many_at_once_as_allowed(service, imaginer, spec, at_once):
    together, slots = threading.Barrier(at_once, timeout=10), threading.Semaphore(at_once)

    def when_all_wait(seed):
        def respond(handler):
            if not slots.acquire(blocking=False):
                return reply(status=400)(handler)
            together.wait()
            time.sleep(0.02)
            slots.release()
            return reply(png(seed))(handler)

        return respond

    service.offer(*map(when_all_wait, range(2 * at_once)))
    assert ranks(imaginer(spec).imagine("crane", 2 * at_once)) == list(range(2 * at_once))
