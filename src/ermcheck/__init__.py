"""A test harness for learning theory. The public names are listed in `__init__.pyi`."""

import lazy_loader

# Every pytest run on a user's machine imports this package, so names load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
