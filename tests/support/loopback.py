"""An HTTP server on loopback, for the length of a block."""

import threading
from contextlib import contextmanager
from http.server import HTTPServer


@contextmanager
def serving(handler):
    """Gives its address."""
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
