"""Wikimedia Commons, through the MediaWiki action API."""

from collections.abc import Iterator
from urllib.parse import quote

from markupsafe import Markup
from msgspec import Struct, field

from zlavi_recall import queries
from zlavi_recall.fetch import Params, Reply
from zlavi_recall.providers.base import Hit, Options, Provider, decoded, setting

_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_SET_CONTACT = "Set ZLAVI_CONTACT to your email or web address."


class _Fact(Struct):
    value: object


class _File(Struct):
    url: str | None = None
    thumburl: str | None = None
    descriptionurl: str | None = None
    extmetadata: dict[str, _Fact] | list[object] = {}  # PHP writes an empty map as a list.

    def hit(self) -> Hit:
        facts = self.extmetadata if isinstance(self.extmetadata, dict) else {}
        names = ("LicenseShortName", "LicenseUrl", "Artist")
        parts = [Markup(str(facts[name].value)).striptags() for name in names if name in facts]
        credit = ", ".join([*filter(None, parts), "via Wikimedia Commons"])
        return Hit.of(self.thumburl or self.url, page=self.descriptionurl, credit=credit)


class _Page(Struct):
    index: int = 0
    imageinfo: list[_File] = []


class _Query(Struct):
    pages: list[_Page] = []


class _Error(Struct):
    code: str
    info: str = ""


class _Body(Struct):
    batchcomplete: bool = False
    query: _Query = field(default_factory=_Query)
    error: _Error | None = None
    warnings: dict[str, object] = {}
    next_page: dict[str, str | int] = field(name="continue", default_factory=dict)


class Commons(Provider):
    """Needs no key, but limits a user who gives no contact."""

    title = "Wikimedia Commons"
    url_variable = "ZLAVI_COMMONS_URL"
    default_url = "https://commons.wikimedia.org"
    path = "/w/api.php"
    searches_per_minute = 10
    downloads_at_once = 2

    def __init__(self, options: Options) -> None:
        """Wikimedia wants the operator's contact, not the library's, in the User-Agent."""
        super().__init__(options)
        self._contact = setting("ZLAVI_CONTACT")
        if self._contact:
            self.user_agent += f" ({quote(self._contact, safe='@:/+;% ')})"
            self.searches_per_minute = 200
        else:
            self.notice = (
                f"With no contact, Wikimedia allows {self.searches_per_minute} searches a minute "
                f"and may refuse downloads. {_SET_CONTACT}"
            )

    @property
    def filters(self) -> Params:
        """Files, with their licences and thumbnails of a width that Wikimedia keeps ready."""
        return {
            "action": "query",
            "format": "json",
            "formatversion": 2,
            "maxlag": 5,
            "generator": "search",
            "gsrnamespace": 6,
            "gsrlimit": 50,
            "prop": "imageinfo",
            "iiprop": "url|extmetadata",
            "iiurlwidth": 330,
            "iiextmetadatafilter": "LicenseShortName|LicenseUrl|Artist",
        }

    def queries(self, text: str) -> list[str]:
        """Every word must match."""
        return queries.broadening(text)

    def pages(self, query: str) -> Iterator[list[Hit]]:
        """Each reply says how to ask for the next."""
        # Only Wikimedia's search engine knows this keyword. A plain wiki would look for the words.
        terms = f"filetype:bitmap {query}" if self.url == self.default_url else query
        position: Params = {}
        found: list[_Page] = []
        while True:
            body = self.search({"gsrsearch": terms, "gsrwhat": "text", **position}, _read)
            if "search" in body.warnings:  # The engine only warns when it gives up on a search.
                self.silent_failures = True
            found += body.query.pages
            # `iistart` leads through the old revisions of a lone file, which is the last result.
            is_last = body.next_page in ({}, position) or "iistart" in body.next_page
            position = body.next_page
            # `iicontinue` leads to the details of more files on the same page.
            if is_last or "iicontinue" not in position:
                ranked = sorted(found, key=lambda page: page.index)
                yield [page.imageinfo[0].hit() for page in ranked if page.imageinfo]
                found = []
            if is_last:
                return

    def download(self, link: str) -> Reply:
        """Explain the refusal that a user with no contact may meet."""
        reply = super().download(link)
        if reply.status == 403 and not self._contact:
            raise reply.error(f"Wikimedia wants a contact. {_SET_CONTACT}")
        return reply


def _read(reply: Reply) -> _Body:
    body = decoded(reply, _Body)
    if error := body.error:
        raise reply.error(f"{error.code}: {error.info}", transient=error.code in _BUSY)
    if not (body.batchcomplete or body.query.pages):
        raise reply.error("not the reply to a search", transient=True)
    return body
