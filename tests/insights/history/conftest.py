from tests.history.conftest import keyless, reader

__all__ = ["keyless", "reader"]
