"""Puts the pages together, and answers whatever goes wrong in one."""

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from autonn.app import downloads, home, models, new_rows, preparing, profiler, watching
from autonn.app.replies import TOO_LARGE, UPLOAD_BYTES, Reply, rendered
from autonn.app.terms import worded
from autonn.app.workspace import Workspace
from autonn.errors import AutoNNError

FORM_BYTES = 50 * 10**6
"""Of a form without a file. It is enough for a choice on each column of the widest table."""

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def site_of(workspace: Workspace) -> Flask:
    site = Flask(__name__)
    site.config |= {
        "WORKSPACE": workspace,
        "MAX_CONTENT_LENGTH": UPLOAD_BYTES,
        "MAX_FORM_MEMORY_SIZE": FORM_BYTES,
    }
    for module in (home, preparing, watching, models, profiler, new_rows, downloads):
        site.register_blueprint(module.pages)
    site.register_blueprint(downloads.of_model)
    site.register_error_handler(AutoNNError, lambda error: failure(worded(str(error)), 422))
    site.register_error_handler(RequestEntityTooLarge, lambda _: failure(TOO_LARGE, 413))
    site.register_error_handler(InternalServerError, unexpected)
    site.register_error_handler(HTTPException, lambda error: failure(error.description, error.code))
    site.after_request(with_headers)
    return site


def failure(message: str, status: int) -> ResponseReturnValue:
    if request.method == "POST":
        return Reply(errors={"": message}).sent(status)
    return rendered("failure", message=message), status


def unexpected(error: InternalServerError) -> ResponseReturnValue:
    cause = repr(error.original_exception)
    return failure(f"autonn failed here: {cause}. Its terminal has the details.", 500)


def with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
