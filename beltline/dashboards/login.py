"""Who may see the page."""

import re
import ssl
from base64 import b64encode
from hmac import compare_digest

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from beltline.errors import InputError
from beltline.schemas.services import Page, is_loopback


def gate(page: Page) -> Middleware:
    """A login if the page has a password. Otherwise only this machine's own names are served."""
    password = page.password()

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if password is None:
            # Any site can point a name of its own at 127.0.0.1, and have a browser read the answer.
            if not is_loopback(re.sub(r"^\[|\]?(:\d+)?$", "", request.host)):
                raise web.HTTPForbidden(text="Under this name, the page needs a password set.")
        elif not _logs_in(request, f"{page.user}:{password}"):
            challenge = 'Basic realm="Beltline", charset="UTF-8"'
            raise web.HTTPUnauthorized(headers={hdrs.WWW_AUTHENTICATE: challenge})
        return await handler(request)

    return check


def _logs_in(request: web.Request, login: str) -> bool:
    given = request.headers.get(hdrs.AUTHORIZATION, "").encode(errors="replace")
    return compare_digest(given, b"Basic " + b64encode(login.encode()))


def tls(page: Page) -> ssl.SSLContext | None:
    if page.certificate_file is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(page.certificate_file, page.key_file)
    except OSError as error:
        raise InputError(
            f"page: cannot read a certificate and its key from {page.certificate_file} "
            f"and `key_file`: {error}"
        ) from None
    return context
