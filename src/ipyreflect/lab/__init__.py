"""What ipyreflect adds to the Jupyter server."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "ipyreflect.lab.no_delay"}]
