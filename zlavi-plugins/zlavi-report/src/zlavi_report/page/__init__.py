"""One self-contained HTML page on which to understand and review a run."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files

import jinja2
import msgspec

import zlavi
from zlavi_report.page.content import content_of

_STYLES = ("base", "overview", "controls", "rows")
# The scripts are joined into one module, so each sees the names of the others.
_SCRIPTS = (
    *("dom", "content", "view", "search", "marks", "examples", "filters"),
    *("pictures", "options", "card", "list", "review"),
    *("arrows", "overview", "matrix", "curve", "main"),
)


def render(run: zlavi.Result) -> str:
    """The page. Its policy allows its own style, script and pictures, and nothing else."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_function"] = _json
    environment.policies["json.dumps_kwargs"] = {}
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "digest": _digest}
    overview, content = content_of(run)
    return environment.get_template("page.html").render(
        run=run,
        overview=overview,
        content=content,
        style=_joined(f"styles/{name}.css" for name in _STYLES),
        script=_joined(f"scripts/{name}.js" for name in _SCRIPTS),
    )


def _joined(paths: Iterable[str]) -> str:
    return "\n".join(files(__name__).joinpath(path).read_text("utf-8") for path in paths)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _percent(share: float | None, digits: int = 1) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.{digits}%}"


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
