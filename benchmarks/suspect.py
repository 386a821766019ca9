"""How often the suspect is the agent and the step that Who&When's authors blame. Give it a folder of their logs."""

import json
import sys
from pathlib import Path

import jamroom
from benchmarks.measure import Verdicts


def main(folder: Path) -> bool:
    logs = sorted(folder.rglob("*.json"))
    named = agents = steps = 0
    for path in logs:
        labels = json.loads(path.read_bytes())
        if suspect := jamroom.open_transcript(path).suspect:
            named += 1
            agents += suspect.who == labels["mistake_agent"]
            steps += suspect.tick == int(labels["mistake_step"])
    verdicts = Verdicts()
    verdicts.at_least(f"a suspect, in {named} of {len(logs)} logs", named / len(logs), 0.62)
    verdicts.at_least(f"  the right agent, in {agents}", agents / max(1, named), 0.61)
    verdicts.at_least(f"  the right step, in {steps}", steps / max(1, named), 0.40)
    return verdicts.missed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
