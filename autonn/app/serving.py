"""The app command."""

import logging
import signal
import socket
import threading
import webbrowser
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from autonn.cli import complain
from autonn.errors import AutoNNError

LOOPBACK = "127.0.0.1"


def app(options: Namespace) -> None:
    if find_spec("flask") is None:
        raise AutoNNError("The app needs Flask. Install autonn with its extra: '.[app]'.")
    from werkzeug.serving import make_server

    from autonn.app.guard import Guard
    from autonn.app.site import site_of
    from autonn.app.workspace import Workspace

    logging.getLogger("werkzeug").disabled = True  # each request's path holds the secret
    with listening(options.port) as listener, TemporaryDirectory(prefix="autonn-") as scratch:
        workspace = Workspace(Path(options.runs).expanduser(), Path(scratch))
        guard, port = Guard(site_of(workspace)), listener.getsockname()[1]
        server = make_server(LOOPBACK, port, guard, threaded=True, fd=listener.fileno())
        address = f"http://{LOOPBACK}:{port}"
        print(f"{address}/{guard.secret}/", flush=True)
        complain(
            f"Runs are kept in {workspace.root.absolute()}. Ctrl-C ends the app, but no search."
        )
        if not options.no_browser:
            link = f"{address}/{guard.new_ticket()}/"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `scratch` is removed
        server.serve_forever()


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise AutoNNError(f"Cannot listen on port {port}: {error}. Leave --port out.") from None
