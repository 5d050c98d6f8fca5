"""Requests that fail, and when to try them again."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

Result = TypeVar("Result")


class FetchError(Exception):
    """A request failed. The message holds no URL, because a URL can hold a key."""

    def __init__(self, reason: str, *, transient: bool = False, retry_after: float = 0) -> None:
        """A transient failure may pass, though not before `retry_after` seconds."""
        super().__init__(reason)
        self.transient = transient
        self.retry_after = retry_after


def with_retries(request: Callable[[], Result], *, attempts: int, seconds: float) -> Result:
    """Retry transient failures, unless the wait would end past `seconds` seconds."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, FetchError) and error.transient
        ),
        wait=_pause,
        stop=tenacity.stop_after_attempt(attempts) | tenacity.stop_before_delay(seconds),
        reraise=True,
    )(request)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, FetchError) else 0
    return max(asked, tenacity.wait_exponential()(state))
