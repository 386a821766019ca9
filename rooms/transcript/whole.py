"""A transcript of another framework that is read all at once, and the separate chats that it holds."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from jamroom.engine.core.errors import BadInput
from jamroom.engine.log.log import Log
from jamroom.engine.text.wording import counted
from jamroom.rooms.importers.attribution import AttributionState, attribute
from jamroom.rooms.importers.guesses import guess_warning
from jamroom.rooms.importers.importer import Importer, Sample
from jamroom.rooms.importers.records import CallEntry, ChatEntry, ChatStart, Damaged, Entry, Notice, Record, SourceStop
from jamroom.rooms.importers.transcriber import ImportedRoster, transcribe

Entries = list[ChatEntry | CallEntry]


class WholeFileImport:
    def __init__(self, sample: Sample, importer: Importer, entries: Iterable[Entry] | None = None) -> None:
        self._title, self._importer = Path(sample.name).stem, importer
        self.damage: list[Damaged] = []
        self.notices: list[str] = []
        self.chats: list[tuple[ChatStart, Entries]] = []
        read = list(importer.read(sample) if entries is None else entries)
        self._split_into_chats(_split_at_restarts(_split_by_thread(read)))
        if not self.chats:
            fault = [f"Line {each.line} is damaged: {each.cause}." for each in self.damage[:1]]
            why = [text[:1].upper() + text[1:] for text in self.notices[:1]]
            raise BadInput(" ".join([f"read as {importer.name}, it holds no messages.", *why, *fault]))
        records = [entry for _, entries in self.chats for entry in entries if type(entry) is Record]
        if importer.generic and (warning := guess_warning(sample, records)):
            self._notice(warning)

    def _split_into_chats(self, entries: Iterable[Entry]) -> None:
        """Entries before a chat's first message belong to that chat. A chat with no messages is dropped."""
        chat, pending = ChatStart(), AttributionState()
        kept: Entries = []
        begun = False
        for entry in entries:
            if isinstance(entry, Damaged):
                self.damage.append(entry)
            elif isinstance(entry, Notice):
                self._notice(entry.text)
            elif isinstance(entry, ChatStart):
                chat, pending, kept, begun = entry, AttributionState(), [] if begun else kept, False
            else:
                if isinstance(entry, Record):
                    entry, pending = attribute(entry, pending)
                if not begun and isinstance(entry, Record | CallEntry):
                    self.chats.append((replace(chat, number=len(self.chats) + 1), kept))
                    begun = True
                kept.append(entry)

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def log(self, number: int | None = None) -> Log:
        """Of one chat, counted from 1, or of them all."""
        if number is not None and not 1 <= number <= len(self.chats):
            raise BadInput(f"it has no chat {number:,}. It holds {counted(len(self.chats), 'chat')}.")
        title, name = self._title, self._importer.name
        if len(self.chats) == 1:
            entries = self.chats[0][1]
        elif number:
            title, entries = f"{title} #{number}", self.chats[number - 1][1]
        else:
            entries = [entry for chat, own in self.chats for entry in (chat, *own)]
        kept = [entry for entry in entries if not isinstance(entry, CallEntry)]
        if len(kept) < len(entries):
            from jamroom.rooms.importers.calls import transcribe_calls  # few formats need it

            return Log.of(*transcribe_calls(entries, title, name))
        roster = ImportedRoster(title, self._importer)
        for entry in kept:
            if type(entry) is Record:
                roster.add(entry)
        for notice in roster.notices:
            self._notice(notice)
        return Log.of(roster.header, transcribe(kept, 0, roster.roster))


def _split_by_thread(entries: list[Entry]) -> list[Entry]:
    """Ids that mostly have one speaker each identify speakers, not chats, and are ignored."""
    threads: dict[str, list[Entry]] = {}
    thread = next((entry.thread for entry in entries if type(entry) is Record and entry.thread), "")
    for entry in entries if thread else ():
        thread = entry.thread if type(entry) is Record and entry.thread else thread
        threads.setdefault(thread, []).append(entry)
    talks = sum(len({entry.author for entry in own if type(entry) is Record}) > 1 for own in threads.values())
    if len(threads) < 2 or 2 * talks <= len(threads):
        return entries
    return [entry for id, own in threads.items() for entry in (ChatStart(id), *own)]


def _split_at_restarts(entries: list[Entry]) -> Iterator[Entry]:
    """A stop, and then the first message again, is the program being run again."""
    opening, stopped = None, False
    for entry in entries:
        if type(entry) is Record:
            if stopped and opening == (entry.author, entry.text):
                yield ChatStart()
            opening, stopped = opening or (entry.author, entry.text), False
        elif type(entry) is ChatStart:
            opening = None
        stopped = stopped or type(entry) is SourceStop
        yield entry
