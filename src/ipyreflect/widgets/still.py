"""The picture that stands for a widget where there is no kernel."""

import base64
import logging
import os
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython

from ..exporting.drawing import drawn
from ..exporting.figure import Figure
from ..model.node import MODEL_LOCK

#: Our Lab extension shows this kind of output: the widget while it lives, or else the picture.
MIME = "application/vnd.ipyreflect.view+json"
#: The server extension sets it for its kernels.
SERVER_VARIABLE = "IPYREFLECT_SERVER"


def with_still(bundle: Any, model_id: str, figures: Callable[[], list[Figure]]) -> Any:
    """`bundle` is what ipywidgets or anywidget give to show a widget."""
    data = bundle[0] if isinstance(bundle, tuple) else bundle
    if not data or "VOILA_REQUEST_URL" in os.environ:
        return bundle
    data[MIME] = {"model_id": model_id}
    # In Lab the page takes the picture as it saves, which is later and costs the cell no time.
    attended = getattr(getattr(get_ipython(), "kernel", None), "_allow_stdin", False)
    if not (attended and SERVER_VARIABLE in os.environ):
        try:
            with MODEL_LOCK:
                shown = figures()
            if shown:
                data["image/png"] = base64.b64encode(drawn(shown, "png", dpi=90)).decode()
        except Exception:  # the widget itself must still appear
            logging.getLogger("ipyreflect").debug("No still picture", exc_info=True)
    return bundle
