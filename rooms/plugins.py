"""Importers and kinds of finding from other packages. One that fails is named and skipped, and the rest go on."""

import warnings
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.findings.registry import CALL_CHECKS, DETECTORS
from jamroom.engine.protocols.registry import PROTOCOL_DETECTORS
from jamroom.engine.state import State
from jamroom.rooms.importers.registry import IMPORTERS
from jamroom.rooms.seats.function import describe_error
from jamroom.rooms.seats.seat import Failure

if TYPE_CHECKING:
    from jamroom.rooms.importers.importer import Importer

T = TypeVar("T")


def connect() -> None:
    IMPORTERS.open_to(partial(_offered, "jamroom.importers", {*IMPORTERS, "jamroom"}, _importer))
    taken = {*DETECTORS, *CALL_CHECKS, *PROTOCOL_DETECTORS, "any"}
    DETECTORS.open_to(partial(_offered, "jamroom.findings", taken, _detector))


def _offered(group: str, taken: Container[str], guarded: Callable[[str, str, Any], T]) -> dict[str, T]:
    from importlib.metadata import entry_points  # slow to import

    found: dict[str, T] = {}
    for point in sorted(entry_points(group=group), key=lambda point: point.name):
        label = f'"{point.name}" in {group} ({point.value})'
        with _skipped_if_it_fails(label):
            if point.name in taken or point.name in found:
                raise Failure("that name is taken")
            found[point.name] = guarded(point.name, label, point.load())
    return found


@contextmanager
def _skipped_if_it_fails(label: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        warnings.warn(f"skipped {label}: {describe_error(error)}.", RuntimeWarning, stacklevel=1)


def _importer(name: str, label: str, importer: object) -> "Importer":
    from jamroom.rooms.importers.importer import Importer, Sample  # only a command that reads a transcript needs them
    from jamroom.rooms.importers.records import Entry, Record

    if not isinstance(importer, Importer):
        raise Failure("it is not a jamroom.Importer")

    def recognises(sample: Sample) -> bool:
        with _skipped_if_it_fails(label):
            return bool(importer.recognises(sample))
        return False

    def read(sample: Sample) -> Iterator[Entry]:
        try:
            for entry in importer.read(sample):
                if not isinstance(entry, Record):
                    raise Failure(f"it yielded {type(entry).__name__}, not a jamroom.Record")
                yield msgspec.convert(msgspec.structs.asdict(entry), Record)  # checks the type of each field
        except BadInput:
            raise
        except Exception as error:
            raise BadInput(f"{label} could not read it: {describe_error(error)}.") from None

    return replace(importer, name=name, recognises=recognises, read=read, is_added=True)


def _detector(name: str, label: str, own: object) -> type[Detector]:
    if not (isinstance(own, type) and issubclass(own, Detector)):
        raise Failure("it is not a subclass of jamroom.Detector")
    if getattr(own, "kind", None) != name or not hasattr(own, "advice"):
        raise Failure(f'it needs kind = "{name}" and an advice')
    declared: type[Detector] = own

    class Guarded(Detector):
        kind, advice = name, declared.advice
        holds_in_a_channel, can_be_withdrawn = declared.holds_in_a_channel, declared.can_be_withdrawn

        def __init__(self, state: State) -> None:
            self._own: Detector | None = None
            with _skipped_if_it_fails(label):
                self._own = declared(state)

        def read(self, batch: Batch) -> None:
            self._ask(lambda detector: detector.read(batch))

        def findings(self) -> Iterable[Finding]:
            return self._ask(lambda detector: [_checked(found) for found in detector.findings()][:MOST_OF_A_KIND]) or ()

        def _ask(self, question: Callable[[Detector], T]) -> T | None:
            """After a failure it has missed part of the log, so it is not asked again."""
            if detector := self._own:
                with _skipped_if_it_fails(label):
                    return question(detector)
                self._own = None
            return None

    return Guarded


def _checked(finding: Finding) -> Finding:
    return msgspec.convert(msgspec.to_builtins(finding), Finding)
