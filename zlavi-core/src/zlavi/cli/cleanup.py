"""Leaving nothing behind, however a command ends."""

import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from zlavi.storage.scratch import scratch_folder

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Unwind on SIGTERM and SIGHUP, as on Ctrl-C. One that is ignored, as by nohup, stays so."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    caught = [one for one in _ENDINGS if in_main_thread and signal.getsignal(one) == signal.SIG_DFL]

    def leave(number: int, _frame: object) -> None:
        for one in caught:
            signal.signal(one, signal.SIG_IGN)  # A closing terminal signals twice.
        raise SystemExit(128 + number)

    with ExitStack() as stack:
        for one in caught:
            signal.signal(one, leave)
            stack.callback(signal.signal, one, signal.SIG_DFL)
        yield


@contextmanager
def temporary_files_in_scratch() -> Iterator[None]:
    """Temporary files can hold users' texts, and a library's would outlive a killed run."""
    with ExitStack() as stack:
        with suppress(OSError):  # With no temporary folder, there is nothing to gather.
            folder = stack.enter_context(scratch_folder())
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = str(folder)
        yield
