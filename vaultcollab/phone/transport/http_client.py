"""HTTP to a chat service: within a time and a size, and with no secret in any error."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

import requests
from urllib3.exceptions import HTTPError, ReadTimeoutError

from vaultcollab.format.config.model import Channel
from vaultcollab.format.secrets import mask
from vaultcollab.format.text import one_line
from vaultcollab.mail.attachments import LARGEST
from vaultcollab.phone.transport.http_responses import failure_by_status
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import Outcome, Upload
from vaultcollab.phone.transport.proxies import outcome_of_error, proxy_options
from vaultcollab.store.journal.outbox import Result

CONNECT_TIMEOUT = 10.0
PATIENCE = 20.0  # for an answer, beyond the time for which a poll is held
_FOR_PADDING = 16  # of a file that is encrypted
_LONGEST_ANSWER = 8 * 1024 * 1024


class ServiceError(Exception):
    def __init__(self, outcome: Outcome, *, is_a_timeout: bool = False) -> None:
        super().__init__(outcome.result)
        self.outcome = outcome
        self.is_a_timeout = is_a_timeout  # the service was reached, and said nothing in time


class TooLargeError(Exception):
    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self.limit = limit  # bytes


class ForeignAddressError(ServiceError):
    """A file's address leads somewhere else than to the paired service."""

    def __init__(self) -> None:
        super().__init__(Outcome(Result.UNSENDABLE))


class JsonResponse(NamedTuple):
    status: int
    fields: Document
    at: float  # when the request left, by the service's clock; 0 if it does not say


class HttpClient:
    def __init__(self, channel: Channel) -> None:
        logging.getLogger("urllib3").setLevel(logging.CRITICAL + 1)  # it logs URLs
        self._proxy = channel.proxy
        self._session = requests.Session()
        self.secrets = {channel.token, *channel.token.split(":"), channel.person, channel.replies}

    def call(self, method: str, url: str, *, held_for: float = 0, **options: Any) -> JsonResponse:
        """For an answer that is a JSON object, whatever its status."""
        began, patience = time.monotonic(), held_for + PATIENCE
        with self._open(method, url, patience, **options) as response:
            data = _whole(response, max(began + patience, time.monotonic() + PATIENCE))
        if not (fields := Document.parse(data)).is_an_object:
            raise self._unexpected(response.status_code, data)
        date = parsedate_tz(response.headers.get("Date", ""))
        at = mktime_tz(date) - (time.monotonic() - began) if date else 0
        return JsonResponse(response.status_code, fields, at)

    def call_with_a_file(
        self, url: str, fields: Mapping[str, str], name: str, upload: Upload, headers: Mapping[str, str]
    ) -> JsonResponse:
        """As a form, whose field `name` has the file. requests itself would hold all of that in memory."""
        from requests_toolbelt import MultipartEncoder

        with upload.file.open("rb") as stream:
            form = MultipartEncoder({**fields, name: (upload.name, stream, upload.media_type)})
            return self.call("POST", url, data=form, headers={**headers, "Content-Type": form.content_type})

    def post_bytes(self, url: str, body: Iterable[bytes], **options: Any) -> Mapping[str, str]:
        """Returns the headers of an answer that has nothing else."""
        with self._open("POST", url, PATIENCE, data=body, **options) as response:
            self._require_success(response)
            return response.headers

    def download(self, url: str, **options: Any) -> Iterator[bytes]:
        with self._open("GET", url, PATIENCE, **options) as response:
            self._require_success(response)
            if Document(response.headers.get("Content-Length")).number > LARGEST + _FOR_PADDING:
                raise TooLargeError(LARGEST)
            yield from _chunks(response)

    def stream(self, url: str, silence: float, **options: Any) -> Iterator[list[Document]]:
        """A document to a line, as many as have come."""
        with self._open("GET", url, silence, **options) as response:
            self._require_success(response)
            rest = b""
            for chunk in _chunks(response):
                *lines, rest = (rest + chunk).split(b"\n")
                if len(rest) > _LONGEST_ANSWER:
                    raise ServiceError(Outcome(Result.FAILED, "> 8 MiB"))
                if lines:
                    yield list(map(Document.parse, lines))

    def refusal(self, result: Result, words: str, wait: float = 0) -> ServiceError:
        secrets = (secret for secret in self.secrets if len(secret) > 5)
        return ServiceError(Outcome(result, one_line(mask(words[:4000], secrets), 200), wait))

    def _require_success(self, response: requests.Response) -> None:
        if response.status_code != 200:
            raise self._unexpected(response.status_code, _whole(response, time.monotonic() + PATIENCE))

    def _unexpected(self, status: int, data: bytes) -> ServiceError:
        """A page with status 200 comes from a proxy or a captive portal."""
        page = data[:4000].decode("utf-8", "replace")
        return self.refusal(failure_by_status(status), f"HTTP {status} {page}")

    @contextmanager
    def _open(self, method: str, url: str, silence: float, **options: Any) -> Iterator[requests.Response]:
        options |= {"timeout": (CONNECT_TIMEOUT, silence), **proxy_options(self._proxy)}
        try:
            # No redirects, since the request holds a token.
            with self._session.request(
                method, url, stream=True, allow_redirects=False, **options
            ) as response:
                yield response
        except (OSError, HTTPError, ValueError) as error:
            is_a_timeout = isinstance(error, requests.ReadTimeout | ReadTimeoutError)
            raise ServiceError(outcome_of_error(error, self._proxy), is_a_timeout=is_a_timeout) from None


def _chunks(response: requests.Response) -> Iterator[bytes]:
    while chunk := response.raw.read1(65536, decode_content=True):
        yield chunk


def _whole(response: requests.Response, deadline: float) -> bytes:
    data = b""
    for chunk in _chunks(response):
        if len(data := data + chunk) > _LONGEST_ANSWER:
            raise ServiceError(Outcome(Result.FAILED, "> 8 MiB"))
        if time.monotonic() > deadline:  # a socket's timeout starts anew with every byte
            raise requests.ReadTimeout
    return data
