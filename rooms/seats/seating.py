"""From a room's definition to the seats that answer for it."""

from engine.spec import RoomSpec
from rooms.seats.seat import Seat


def seats_for(spec: RoomSpec, folder: str, but: object = ()) -> dict[str, Seat]:
    return {}


def needs_consent(spec: RoomSpec, but: object = ()) -> list[str]:
    return []


def asked_for(options: object) -> list[str]:
    return []
