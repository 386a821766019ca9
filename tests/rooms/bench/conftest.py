from tests.rooms.seats.conftest import server

__all__ = ["server"]
