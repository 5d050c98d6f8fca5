"""`recall:commons` against the software that Commons runs. `nox -s mediawiki` sets it up."""

import json
import os
from pathlib import Path

import pytest
import requests
from click.testing import CliRunner

import zlavi
from recall.mediawiki import Wiki
from zlavi.cli.main import main
from zlavi_recall.providers import commons

SOURCE = os.environ.get("ZLAVI_TEST_MEDIAWIKI")
pytestmark = pytest.mark.skipif(not SOURCE, reason="run nox -s mediawiki")


@pytest.fixture(scope="module")
def running_wiki(shared_data, tmp_path_factory):
    folder = shared_data / "photos"
    credits_ = map(json.loads, (folder / "credits.jsonl").read_text("utf-8").splitlines())
    photos = [
        (folder / one["path"], f"Photo_{number}", f"{one['caption']}\n\nLicence: {one['licence']}")
        for number, one in enumerate(credits_)
        if one["path"].startswith(("coco-mini", "openstax"))  # Their captions are sentences.
    ]
    wiki = Wiki(Path(SOURCE), tmp_path_factory.mktemp("wiki"))
    wiki.upload(photos)
    for file, *_ in photos[:3]:
        wiki.upload([(file, "Revised", "The only photo with revisions")])
    with wiki.running():
        yield wiki


@pytest.fixture
def wiki(running_wiki, network, monkeypatch):
    network.other_ports.append(running_wiki.server_port)
    monkeypatch.setenv("ZLAVI_COMMONS_URL", running_wiki.url)
    monkeypatch.setenv("ZLAVI_CONTACT", "tests@example.test")
    return running_wiki


@pytest.fixture
def searches(monkeypatch):
    """The parameters and the reply of each search."""
    seen, search = [], commons.Commons.search

    def noted(self, params, read):
        seen.append((params, search(self, params, read)))
        return seen[-1][1]

    monkeypatch.setattr(commons.Commons, "search", noted)
    return seen


def test_pages_come_in_the_wikis_own_order(wiki, imaginer, searches):
    pictures = imaginer().imagine("licence", 60)
    assert [params.get("gsroffset") for params, _ in searches] == [None, 50]
    query = "action=query&list=search&srsearch=licence&srwhat=text&srnamespace=6&srlimit=60"
    listed = requests.get(f"{wiki.url}/w/api.php?format=json&{query}").json()["query"]["search"]
    titles = [one["title"].replace(" ", "_") for one in listed]
    assert [picture.origin.rpartition("/")[2] for picture in pictures] == titles
    assert max(picture.open().width for picture in pictures) <= 330


def test_one_hit_gives_one_picture_and_not_its_old_revisions(wiki, imaginer, searches):
    [picture] = imaginer().imagine("revisions", 5)
    assert picture.origin.endswith("File:Revised.jpg")
    [(_, reply)] = searches
    assert "iistart" in reply.next_page


def test_no_hits_give_no_pictures(wiki, imaginer):
    assert imaginer().imagine("xylophonists", 5) == []


@pytest.fixture(scope="module")
def models_on_disk():
    """The test then reaches only the wiki."""
    zlavi.solve("A goal", ["sport", "food"], imaginers="text", on_demand=False, cache=False)


@pytest.mark.integration
@pytest.mark.usefixtures("models_on_disk")
def test_twenty_rows_of_situation_are_solved(wiki, searches, shared_data, monkeypatch):
    # So small a wiki has no 50 hits for these rows, so pages are made shorter.
    filters = commons.Commons.filters.fget
    short_pages = property(lambda self: {**filters(self), "gsrlimit": 3})
    monkeypatch.setattr(commons.Commons, "filters", short_pages)
    command = "solve --task situation --limit 20 --imaginer recall:commons --no-on-demand --json"
    arguments = [*command.split(), "--data-dir", str(shared_data / "benchmarks")]
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code == 0, done.output
    result = json.loads(done.stdout)
    hits = [len(reply.query.pages) for params, reply in searches if "gsroffset" not in params]
    later_pages = len(searches) - len(hits)
    print(f"{len(hits)} searches: {hits.count(0)} empty, {hits.count(1)} with one hit.")
    print(f"{later_pages} later pages. {result['counts']} {result['metrics']}")
    assert result["items"] == 20
    assert min(hits.count(0), hits.count(1), later_pages) > 0
    assert "failed downloads" not in result["counts"]
    assert result["skipped"]["pictures"]["rows"] < 20

    searches.clear()
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["metrics"] == result["metrics"]
    assert not searches
