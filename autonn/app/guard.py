"""Lets through only what the user's own pages ask for."""

import re
import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""Any other name is a site that has pointed itself at this machine. A tunnel may have any port."""

SECRET_BYTES = 24


class Guard:
    """The secret is the first part of every path. A cookie would go to other local ports too."""

    def __init__(self, site: WSGIApplication) -> None:
        self.site, self.secret, self.tickets = site, secrets.token_urlsafe(SECRET_BYTES), set[str]()

    def new_ticket(self) -> str:
        """Leads to the secret once. Other users can read a browser's command line."""
        self.tickets.add(ticket := secrets.token_urlsafe(SECRET_BYTES))
        return ticket

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        host, (key, _, path) = environ.get("HTTP_HOST", ""), environ["PATH_INFO"][1:].partition("/")
        origin = f"http://{host}"
        if OWN_HOST.fullmatch(host) and environ.get("HTTP_ORIGIN", origin) == origin:
            if secrets.compare_digest(key.encode(), self.secret.encode()):
                environ |= {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{path}"}
                return self.site(environ, start)
            if key in self.tickets:
                self.tickets.discard(key)
                return Response(status=303, headers={"Location": f"/{self.secret}/"})(
                    environ, start
                )
        return Response("Open the link that `autonn app` printed.", 403)(environ, start)
