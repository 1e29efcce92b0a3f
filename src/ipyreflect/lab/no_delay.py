"""Send kernel messages to the browser at once.

By default the socket holds a small message back until the last one is acknowledged (Nagle's
algorithm), which stalls each frame of a drag by about 40 ms.
"""

import os
from contextlib import suppress
from typing import Any


def _load_jupyter_server_extension(server: Any) -> None:
    os.environ["IPYREFLECT_SERVER"] = "1"  # tells its kernels that the page takes still pictures
    settings = server.web_app.settings
    configured: Any = settings["kernel_websocket_connection_class"]

    class NoDelayConnection(configured):
        def connect(self) -> Any:
            with suppress(AssertionError, AttributeError, OSError):  # the socket has just closed
                self.websocket_handler.set_nodelay(True)
            return super().connect()

    settings["kernel_websocket_connection_class"] = NoDelayConnection
