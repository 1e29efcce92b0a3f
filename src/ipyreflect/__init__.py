"""Live design and analysis of neutron and X-ray reflectometry experiments, on refnx."""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
