"""What every request must pass before it reaches a route, and the headers that every response gets."""

import ipaddress
import secrets
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mapfold.engines.reports import size_text
from mapfold.web.accounts import Accounts
from mapfold.web.limits import LARGEST_FORM

# The nonce is for the styles that the editor makes.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_COOKIE_SECONDS = 180 * 24 * 60 * 60


class Address(NamedTuple):
    """`url` is what links begin with. A server on every interface also answers to any numeric address."""

    url: str
    port: int
    hosts: Collection[str]
    is_on_every_interface: bool

    def accepts(self, host_header: str) -> bool:
        """Another site can point a name of its own at this machine, but cannot do that with a number."""
        try:
            host = urlsplit(f"//{host_header}").hostname or ""
            return host in self.hosts or bool(self.is_on_every_interface and ipaddress.ip_address(host))
        except ValueError:
            return False


class Guard:
    def __init__(self, app: ASGIApp, accounts: Accounts, address: Address) -> None:
        self._app, self._accounts, self._address = app, accounts, address
        # Browsers share cookies between ports.
        self._cookie = f"mapfold-{address.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope)
        request.state.nonce = nonce = secrets.token_urlsafe(16)
        is_static = scope["path"].startswith("/static/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["cache-control"] = "no-cache" if is_static else "no-store"
                for name, value in {**_HEADERS, "content-security-policy": _POLICY.format(nonce)}.items():
                    headers.setdefault(name, value)
            await send(message)

        # An upload has a limit of its own.
        is_upload = (request.method, scope["path"]) == ("POST", "/api/datasets")
        answer = self._answer_at_once(request) or self._app
        await answer(scope, receive if is_upload else _limited(request, receive), send_guarded)

    def _answer_at_once(self, request: Request) -> Response | None:
        """A refusal, or the step from a link to a cookie. Otherwise the request is given its user."""
        headers, is_api = request.headers, request.scope["path"].startswith("/api")

        def refusal(status: int, message: str) -> Response:
            return JSONResponse({"detail": message}, status) if is_api else PlainTextResponse(message, status)

        if not self._address.accepts(host := headers.get("host", "")):
            return refusal(403, "This server does not answer to that host name. See --public-url.")
        own = (self._address.url, f"http://{host}")
        # A link from elsewhere may open the page, but nothing from elsewhere may use the API.
        is_foreign = is_api and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if headers.get("origin", own[0]) not in own or is_foreign:
            return refusal(403, "Requests from other sites are refused.")
        in_link = request.query_params.get("token")
        in_header = headers.get("authorization", "").partition(" ")[2]
        token = in_link or in_header or request.cookies.get(self._cookie, "")
        if (user := self._accounts.holder_of(token)) is None:
            return refusal(401, "Open the link that `mapfold serve` printed, or the one from your teacher.")
        if in_link and not is_api:
            # The token leaves the address bar, where it would be seen and bookmarked.
            response = RedirectResponse("/", 303)
            is_secure = self._address.url.startswith("https:")
            response.set_cookie(
                self._cookie, token, _COOKIE_SECONDS, secure=is_secure, httponly=True, samesite="lax"
            )
            return response
        request.state.user, request.state.cookie = user, self._cookie
        return None


def _limited(request: Request, receive: Receive) -> Receive:
    received = 0

    async def receive_some() -> Message:
        nonlocal received
        if int(request.headers.get("content-length", 0)) <= LARGEST_FORM:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= LARGEST_FORM:
                return message
        limit = size_text(LARGEST_FORM)
        raise HTTPException(413, f"Sources and typed input may have {limit} in all. Upload a larger input.")

    return receive_some
