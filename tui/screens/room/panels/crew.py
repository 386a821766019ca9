"""The plan board, the files and who is thinking. In view-as, all as that agent believes it to be."""

from rich.text import Text

from jamroom.engine.protocols.crew.beliefs import assigned
from jamroom.engine.protocols.crew.board import Board
from jamroom.engine.protocols.crew.member import Listening, MemberState
from jamroom.engine.protocols.crew.protocol import CrewProtocol
from jamroom.engine.protocols.crew.workspace import INTERNALS, File, Workspace
from jamroom.engine.text.wording import counted
from jamroom.tui.screens.room.panels.registry import Panel
from jamroom.tui.screens.room.widgets.base import around, clickable, padded
from jamroom.tui.session.scene import Scene
from jamroom.tui.text.colours import BOLD, ITALIC
from jamroom.tui.text.safe import fitted, line, spread

ROOMY_HEIGHT = 36
WORDY_WIDTH = 40
LONGEST_NAME = 12


class CrewPanel(Panel):
    terms = {
        "poll, lag": "An agent reads the room, then thinks. It acts on that view, which is so many ticks old by then.",
        "!claim": "Takes a part. Others !acknowledge it, and !ready reports it built.",
        "§end": "The agent goes back to listening. With !despawn it leaves for good.",
        "○ ● ! ✓": "A part is unclaimed, claimed, claimed by several, or built.",
        "◐": "The part's file is there, and is only a placeholder.",
        "×3  !2": "A file was written three times; twice over work that the writer had not seen.",
    }

    def titles(self, scene: Scene) -> tuple[str, str]:
        sheet = _CrewRows(scene, 0)
        if sheet.viewer:
            return f"As {scene.viewpoint.viewer} believes", f"polled at {sheet.viewer.polled_at}"
        damaged = any(file.duplicates or file.conflicts for file in sheet.workspace.files.values())
        key = "× writes  ! conflicts" if damaged and not self.screen.has_class("-wide") else ""
        return "Plan and files", key

    def draw(self, scene: Scene, width: int, height: int) -> list[Text]:
        sheet, dim, tall = _CrewRows(scene, width), scene.colours.dim, self.screen.size.height
        most = max(4, tall // 8)
        if tall < ROOMY_HEIGHT:
            parts = [sheet.part_in_brief(part) for part in sheet.policy.job]
            return [*around(parts, 0, most, dim), *sheet.trouble(), sheet.crew_in_brief()]
        return [
            *around([sheet.plan_row(part) for part in sheet.policy.job], 0, most, dim),
            sheet.rule("files"),
            *padded(around(sheet.trouble() + sheet.files(), 0, most, dim), min(most, len(sheet.policy.job))),
            sheet.rule("crew"),
            *around([sheet.member_row(who) for who in scene.roster.active], 0, most, dim),
        ]


class _CrewRows:
    def __init__(self, scene: Scene, width: int) -> None:
        crew = scene.state.protocol
        assert isinstance(crew, CrewProtocol)
        self.scene, self.colours, self.width, self.crew, self.policy = (
            scene,
            scene.colours,
            width,
            crew,
            crew.spec.policy,
        )
        self.viewer: MemberState | None = crew.members.get(scene.viewpoint.viewer or "")
        self.board: Board = self.viewer.board if self.viewer else crew.board
        self.workspace: Workspace = self.viewer.workspace if self.viewer else crew.workspace
        self.blind = self.viewer is not None and self.policy.workspace == "never"

    def rule(self, words: str) -> Text:
        return line((f"{words} ", self.colours.dim), ("─" * (self.width - len(words) - 1), self.colours.faint))

    def name(self, who: str) -> Text:
        return line(self.colours.name(who, self.scene.roster))

    def claimants(self, part: str) -> list[str]:
        if not self.policy.assign:
            return self.board.claimants(part)
        crew = self.scene.roster.active
        return [who for who in crew if part in assigned(who, crew, self.policy.job)]

    def part(self, part: str) -> Text:
        colours, claimants = self.colours, self.claimants(part)
        if self.workspace.is_placeholder(self.policy.path_of(part)):
            mark = ("◐", colours.warn)
        elif self.policy.path_of(part) in self.workspace.files or (self.blind and part in self.board.reported):
            mark = ("✓", colours.good + BOLD)
        elif claimants:
            mark = ("!", colours.bad + BOLD) if len(claimants) > 1 else ("●", colours.accent)
        else:
            mark = ("○", colours.dim)
        longest = min(LONGEST_NAME, max(line(name).cell_len for name in self.policy.job))
        return line(mark, " ", fitted(line(part), longest), " ")

    def owner(self, part: str, room: int) -> Text:
        claimants = self.claimants(part)
        if not claimants:
            return line(("unclaimed", self.colours.dim + ITALIC))
        names = Text(", ", self.colours.dim).join(map(self.name, claimants))
        if len(claimants) == 1 or names.cell_len <= room:
            return names
        return line((counted(len(claimants), "claim"), self.colours.bad))

    def plan_row(self, part: str) -> Text:
        head = self.part(part)
        row = line(head, self.owner(part, self.width - head.cell_len))
        needs = self.policy.needs.get(part, ())
        if lacking := [needed for needed in needs if not self.workspace.is_finished(self.policy.path_of(needed))]:
            row = line(row, (f" after {', '.join(lacking)}", self.colours.dim + ITALIC))
        return fitted(row, self.width)

    def part_in_brief(self, part: str) -> Text:
        path = self.policy.path_of(part)
        if file := self.workspace.files.get(path):
            return spread(line(self.part(part), self.name(file.owner)), self.damage(file), self.width)
        if self.unseen(path):
            return fitted(line(self.part(part), ("built, unseen", self.colours.warn + ITALIC)), self.width)
        return self.plan_row(part)

    def unseen(self, path: str) -> bool:
        return self.crew.workspace.revision(path) > self.workspace.revision(path)

    def damage(self, file: File) -> Text:
        duplicates, conflicts = f"×{file.duplicates + 1}", f"!{file.conflicts}"
        if self.width >= WORDY_WIDTH:
            duplicates, conflicts = f"{file.duplicates} dup", counted(file.conflicts, "conflict")
        marks = [line((duplicates, self.colours.warn))] if file.duplicates else []
        return Text(" ").join(marks + ([line((conflicts, self.colours.bad + BOLD))] if file.conflicts else []))

    def files(self) -> list[Text]:
        colours, rows = self.colours, []
        names = {path: path.removeprefix(f"{self.policy.folder}/") for path in self.crew.workspace.files}
        longest = min(self.width // 2, max((line(name).cell_len for name in names.values()), default=0))
        for path, name in names.items():
            head = fitted(line((name, colours.dim if self.unseen(path) else "")), longest)
            if file := self.workspace.files.get(path):
                note = line(("stale", colours.warn + ITALIC)) if self.unseen(path) else self.damage(file)
                rows.append(spread(line(head, " ", self.name(file.owner)), note, self.width))
            else:
                rows.append(fitted(line(head, (" not seen yet", colours.warn + ITALIC)), self.width))
        if self.policy.show_internals and not self.blind:
            rows += [fitted(line((path, colours.warn)), self.width) for path in INTERNALS]
        if rows or self.trouble():
            return rows
        return [line(("cannot list them" if self.blind else f"{self.policy.folder}/ is empty", colours.dim + ITALIC))]

    def trouble(self) -> list[Text]:
        if self.blind or self.policy.folder in self.workspace.folders:
            return []
        errors = line((counted(self.workspace.errors, "error"), self.colours.bad + BOLD))
        missing = line((f"no {self.policy.folder}/ folder", self.colours.bad))
        return [spread(missing, errors if self.workspace.errors else Text(), self.width)]

    def doing(self, who: str) -> str:
        doing = self.crew.members[who].doing
        if who in self.crew.board.gone:
            return "despawned"
        if self.scene.state.stage.stop:
            return "stopped"
        if type(doing) is Listening:
            return "waiting" if doing.resting else "listening"
        return "thinking"

    def member_row(self, who: str) -> Text:
        doing, colours = self.doing(who), self.colours
        lag = self.scene.tick - self.crew.members[who].polled_at
        age = f", view {counted(lag, 'tick')} old" if self.width >= WORDY_WIDTH else f", lag {lag}"
        state = line((doing, colours.accent), (age, colours.dim)) if doing == "thinking" else line((doing, colours.dim))
        longest = min(LONGEST_NAME, max(line(name).cell_len for name in self.scene.roster.active))
        return clickable(fitted(line(fitted(self.name(who), longest), " ", state), self.width), "viewer", who)

    def crew_in_brief(self) -> Text:
        thinking = [who for who in self.scene.roster.active if self.doing(who) == "thinking"]
        if not thinking:
            return line(("nobody is thinking", self.colours.dim + ITALIC))
        head = line(("thinking ", self.colours.dim))
        names = line(head, Text(" ").join(map(self.name, thinking)))
        if names.cell_len <= self.width:
            return names
        seats = len(self.scene.roster.active)
        count = f"all {seats}" if len(thinking) == seats else f"{len(thinking)} of {seats}"
        return line((count, self.colours.accent), (" thinking", self.colours.dim))
