"""wantads: a self-hosted, cookie-free ad engine that reads what a post's author wants.

The public names are listed in ``__init__.pyi``. Each is loaded when it is first used, so that
importing the package, or asking for help, is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
