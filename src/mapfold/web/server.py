"""Putting the server together, and running it."""

import asyncio
import ipaddress
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from mapfold.errors import UsageError
from mapfold.version import __version__
from mapfold.web.accounts import Accounts, new_token
from mapfold.web.api import router
from mapfold.web.guard import Address, Guard
from mapfold.web.history import History
from mapfold.web.launching import Launcher
from mapfold.web.limits import Limits
from mapfold.web.sandbox import Sandbox
from mapfold.web.service import Service

TOKEN_VARIABLE = "MAPFOLD_TOKEN"
_SHORTEST_TOKEN = 16
_STATIC = Path(__file__).with_name("static")


class Configuration(NamedTuple):
    """`roster` has students to invite, and is None unless this is a classroom."""

    data: Path
    host: str
    port: int
    public_url: str | None
    roster: list[str] | None
    limits: Limits
    slots: int


def serve(given: Configuration) -> None:
    """Print the links on standard output, and serve until a signal says to stop."""
    # Taken out of the environment, which jobs inherit.
    token = os.environ.pop(TOKEN_VARIABLE, None) or new_token()
    if len(token) < _SHORTEST_TOKEN:
        raise UsageError(f"{TOKEN_VARIABLE} must have at least {_SHORTEST_TOKEN} characters")
    is_classroom = given.roster is not None
    with _listening(given.host, given.port) as listener, closing(History(given.data)) as history:
        address = _address_of(listener, given)
        launcher = Sandbox(history.folder, given.limits) if is_classroom else Launcher()
        service = Service(history, launcher, given.limits, given.slots)
        if is_classroom:
            asyncio.run(service.check_sandbox())
        accounts = Accounts(history, token, address.url, is_classroom)
        whose = "The teacher's link" if is_classroom else "Open this link, and keep it to yourself"
        print(f"{whose}:\n  {accounts.link_for(token)}")
        for student in accounts.invite(given.roster or []):
            print(f"{student.name}\t{student.link}")
        sys.stdout.flush()
        print(f"mapfold: serving {history.folder}; Ctrl-C stops", file=sys.stderr)
        if not address.url.startswith("https:") and not _ip_of(listener).is_loopback:
            print("mapfold: without a TLS proxy, tokens cross the network unencrypted", file=sys.stderr)
        # An access log would have the tokens in links.
        options = uvicorn.Config(
            create_app(service, accounts, address),
            loop="asyncio",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(options).run([listener])


def create_app(service: Service, accounts: Accounts, address: Address) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await service.close()

    # FastAPI's own pages of documentation would load scripts from other sites.
    app = FastAPI(
        title="mapfold",
        version=__version__,
        description="Send your token in the header `Authorization: Bearer TOKEN`.",
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.service, app.state.accounts = service, accounts
    app.add_middleware(Guard, accounts=accounts, address=address)
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=_STATIC))
    page = (_STATIC / "index.html").read_text(encoding="utf-8")

    @app.get("/", include_in_schema=False)
    async def index(request: Request) -> HTMLResponse:
        return HTMLResponse(page.replace("{nonce}", request.state.nonce))

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> JSONResponse:
        """One sentence, as for every other refusal."""
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:] or first["loc"]))
        message = f"{place}: {first['msg'].removeprefix('Value error, ')}"
        return JSONResponse({"detail": message.encode(errors="replace").decode()}, 422)

    @app.exception_handler(ClientDisconnect)
    async def ignore(*_: object) -> Response:
        return Response(status_code=400)

    @app.exception_handler(OSError)
    async def apologise(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"The server could not do that: {error.strerror}."}, 500)

    return app


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit this. Without it, a response's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _ip_of(listener: socket.socket) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    return ipaddress.ip_address(listener.getsockname()[0])


def _address_of(listener: socket.socket, given: Configuration) -> Address:
    port, is_everywhere = listener.getsockname()[1], _ip_of(listener).is_unspecified
    host = (socket.gethostname() if is_everywhere else given.host).lower()
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if given.public_url:
        parts = urlsplit(given.public_url.lower())
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.path.strip("/")
            or parts.query
        ):
            raise UsageError("--public-url must be like https://wmr.example.edu, with no path")
        usual_port = ":443" if parts.scheme == "https" else ":80"
        url = f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"
    return Address(
        url, port, {"localhost", "127.0.0.1", "::1", host, urlsplit(url).hostname or ""}, is_everywhere
    )
