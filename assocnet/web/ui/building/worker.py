"""The child process of a job. It calls one function, sends events to the server, and exits when its input closes."""

import logging
import os
import pickle
import secrets
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from string.templatelib import Interpolation, Template
from typing import Any, BinaryIO, override

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.progress import listen_to_progress

type EventSender = Callable[..., None]  # takes the event's kind and its values


class _EventPickler(pickle.Pickler):
    """Reduces a Message to text and OptionRefs, because its other values may not be picklable."""

    @override
    def reducer_override(self, value: Any) -> Any:
        return (join_message, split_message(value)) if isinstance(value, Message) else NotImplemented


class _EventHandler(logging.Handler):
    """Sends the id of a finished build, and each warning but the row counts, which the page shows as a table."""

    def __init__(self, send_event: EventSender) -> None:
        super().__init__()
        self._send_event = send_event

    @override
    def emit(self, record: logging.LogRecord) -> None:
        if summary := getattr(record, "summary", None):
            self._send_event("summary", summary)
        elif record.levelno >= logging.WARNING and not hasattr(record, "is_cleaning_summary"):
            self._send_event("warning", record.msg if isinstance(record.msg, Message) else Message(record.getMessage()))


def split_message(message: Message) -> tuple[list[str], list[OptionRef]]:
    """Return the texts around the options of `message`, and those options."""
    separator = secrets.token_hex(16)
    options: list[OptionRef] = []

    def collect_option(option: OptionRef) -> str:
        options.append(option)
        return separator

    return message.render(collect_option).split(separator), options


def join_message(texts: list[str], options: list[OptionRef]) -> Message:
    """Invert `split_message`."""
    parts = (part for option, text in zip(options, texts[1:], strict=True) for part in (Interpolation(option), text))
    return Message(Template(texts[0], *parts))


def serve_request() -> None:
    """Read a function and its arguments. It also gets an ExitStack, which is unwound if the process is interrupted."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which then closes the input
    # With private descriptors, no library can write into the events, or block on the pending read as on Windows.
    requests = os.fdopen(os.dup(0), "rb")
    events = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    event_lock = threading.Lock()
    interruption = ExitStack()

    def send_event(*event: object) -> None:
        with event_lock:
            try:
                _EventPickler(events).dump(event)
                events.flush()
            except OSError:
                pass  # the server has ended, so `_exit_on_close` ends this process

    call_bytes, temporary_directory = pickle.load(requests)
    threading.Thread(target=_exit_on_close, args=[requests, interruption, temporary_directory], daemon=True).start()
    log = logging.getLogger("assocnet")
    log.setLevel(logging.INFO)
    log.addHandler(_EventHandler(send_event))
    try:
        function, arguments = pickle.loads(call_bytes)  # imports the function's module, which takes a second
        with listen_to_progress(lambda label, fraction: send_event("progress", label, fraction)):
            send_event("result", function(interruption, *arguments))
    except AssocnetError as error:
        send_event("error", InputError if isinstance(error, InputError) else AssocnetError, error.message)
    except (OSError, MemoryError) as error:
        send_event("error", AssocnetError, Message(str(error) or "There is not enough memory for this."))
    except Exception as error:
        traceback.print_exc()
        send_event("error", AssocnetError, Message(f"The computation failed unexpectedly: {error!r}"))
    threading.Event().wait()  # `_exit_on_close` ends the process


def _exit_on_close(requests: BinaryIO, interruption: ExitStack, temporary_directory: Path) -> None:
    """The input closes when the job has ended or is cancelled, and when the server ends in any way."""
    requests.read()
    try:
        interruption.close()
        shutil.rmtree(temporary_directory, ignore_errors=True)
        sys.stderr.flush()
    finally:
        os._exit(0)
