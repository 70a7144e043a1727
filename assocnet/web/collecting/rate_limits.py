"""Limits on the rate of requests. The counts, and the addresses that they belong to, stay in memory."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence

import flask
from werkzeug.exceptions import TooManyRequests

from assocnet.web.addresses import Subnet, find_client_address

_MAX_KEY_COUNT = 50_000


class RateLimit:
    """A token bucket for each key. It holds `burst` tokens, and gains one in `refill_seconds`."""

    def __init__(self, burst: int, refill_seconds: float, get_time: Callable[[], float] = time.monotonic) -> None:
        self._burst = burst
        self._refill_seconds = refill_seconds
        self._get_time = get_time
        self._lock = threading.Lock()
        self._full_times: OrderedDict[str, float] = OrderedDict()  # when each bucket is full again, oldest use first

    def take_token(self, key: str) -> None:
        """Raise TooManyRequests if the bucket of `key` is empty."""
        with self._lock:
            now = self._get_time()
            deficit_seconds = max(self._full_times.get(key, now) - now, 0)
            if (wait_seconds := deficit_seconds - (self._burst - 1) * self._refill_seconds) > 0:
                raise TooManyRequests(retry_after=math.ceil(wait_seconds))
            self._full_times[key] = now + deficit_seconds + self._refill_seconds
            self._full_times.move_to_end(key)
            while len(self._full_times) > _MAX_KEY_COUNT or next(iter(self._full_times.values())) < now:
                self._full_times.popitem(last=False)

    def return_token(self, key: str) -> None:
        with self._lock:
            if key in self._full_times:
                self._full_times[key] -= self._refill_seconds


class TaskLimits:
    """The limits of the participants' server. Those for an address admit a lecture hall of 500."""

    def __init__(self, proxies: Sequence[Subnet]) -> None:
        self._proxies = proxies
        self.participant_requests = RateLimit(300, 0.1)  # the burst is the longest list, sent after an outage
        self.anonymous_requests = RateLimit(5_000, 0.02)
        self.consents = RateLimit(500, 15)
        self.panel_lookups = RateLimit(1_500, 5)
        self.withdrawal_guesses = RateLimit(20, 60)

    def get_address(self) -> str:
        """Return the address of the current request's client."""
        request = flask.request
        return find_client_address(request.remote_addr or "", request.headers.get("X-Forwarded-For", ""), self._proxies)
