"""Which server a model seat calls, and what it sends there from the environment."""

import os
import re
from urllib.parse import urlsplit

from jamroom.engine.core.errors import BadInput, Place
from jamroom.engine.core.spec import Live

DEFAULT_ADDRESS = "https://api.openai.com/v1"
DEFAULT_KEY = "OPENAI_API_KEY"
_ADDRESS = "OPENAI_BASE_URL"
_HEADERS = "OPENAI_CUSTOM_HEADERS"
_SENT_BY_THE_CLIENT = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", _HEADERS)

_AZURE = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_FOR_AZURE = "For Azure, end base_url in /openai/v1, with no api-version, and give the deployment's name as the model."
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LIKE_A_KEY = re.compile(r"(?=.*[a-z])(?=.*\d).*[A-Za-z0-9]{20}")


def check_server(seat: Live, place: Place = ()) -> None:
    """Transcripts record a room's definition, so no key may be in it. No message here repeats a value."""
    if seat.api_key_env and (not _VARIABLE.fullmatch(seat.api_key_env) or _LIKE_A_KEY.match(seat.api_key_env)):
        message = "api_key_env is the name of an environment variable, such as MY_KEY, and never the key itself."
        raise BadInput(message, (*place, "api_key_env"))
    if seat.base_url:
        _check_address(seat.base_url, "base_url", (*place, "base_url"))


def _check_address(address: str, name: str, place: Place = ()) -> None:
    if re.search(r"[?&]api-version=", address):
        raise BadInput(f"{name} is in Azure's older form. {_FOR_AZURE}", place)
    if re.search(r"[@?#]", address):
        advice = "Put the key in an environment variable, and name that in api_key_env."
        raise BadInput(f"{name} cannot hold a user, a password or a query, which might be a key. {advice}", place)
    try:
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not address.isprintable() or re.search(r"[ \\]", address):
        raise BadInput(f"{name} is not an address such as http://localhost:8080/v1 or https://host/v1.", place)


def address_of(seat: Live) -> str:
    check_server(seat)
    if seat.base_url:
        return seat.base_url
    address = os.environ.get(_ADDRESS, "").strip() or DEFAULT_ADDRESS
    _check_address(address, f"${_ADDRESS}")
    return address


def _key_variable(seat: Live) -> str:
    return seat.api_key_env or DEFAULT_KEY


def key_of(seat: Live) -> str:
    return os.environ.get(_key_variable(seat), "").strip()


def checked_key(seat: Live) -> str:
    """The key to send. Only a server of the user's choosing may go without one."""
    key, variable, address = key_of(seat), _key_variable(seat), urlsplit(address_of(seat))
    if str(address.hostname).endswith(_AZURE) and address.path.rstrip("/") != "/openai/v1":
        raise BadInput(f"the model {seat.model} cannot be reached at that address. {_FOR_AZURE}")
    if not key and seat.api_key_env:
        raise BadInput(f"the model {seat.model} needs a key in ${variable} (api_key_env), which is not set.")
    if not key and address_of(seat) == DEFAULT_ADDRESS:
        raise BadInput(f"the model {seat.model} needs a key in ${variable}, or --base-url for a server of your own.")
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"${variable} holds a character that no key has. Set it again.")
    return key


def variables_sent(seat: Live) -> list[str]:
    """The environment variables whose values go to the server."""
    key = [_key_variable(seat)] if seat.api_key_env or key_of(seat) else []
    return key + [name for name in _SENT_BY_THE_CLIENT if name in os.environ]


def keys_sent(seat: Live) -> list[str]:
    headers = (line.partition(":")[2].split() for line in os.environ.get(_HEADERS, "").splitlines())
    return [key_of(seat), *(words[-1] for words in headers if words)]
