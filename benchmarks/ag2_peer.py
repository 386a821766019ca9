"""AG2's side of `messages.py`, run by a Python that has AG2. Prints messages per CPU second."""

import json
import sys
import time
from importlib import import_module
from itertools import cycle
from pathlib import Path
from typing import Any


class Silence:
    def print(self, *objects: object, **options: object) -> None:
        pass

    def send(self, message: object) -> None:
        pass


def main(scripts: dict[str, list[str]], messages: int) -> None:
    autogen = import_module("autogen")

    def scripted(name: str) -> Any:
        lines = cycle(scripts[name])
        agent = autogen.ConversableAgent(name, llm_config=False, human_input_mode="NEVER", silent=True)
        agent.update_max_consecutive_auto_reply(messages)
        agent.register_reply([autogen.Agent, None], lambda *given, **named: (True, next(lines)))
        return agent

    agents = [scripted(name) for name in scripts]
    chat = autogen.GroupChat(agents, messages=[], max_round=messages, speaker_selection_method="round_robin")
    manager = autogen.GroupChatManager(chat, llm_config=False, silent=True)
    with import_module("autogen.io").IOStream.set_default(Silence()):
        start = time.process_time()
        agents[-1].initiate_chat(manager, message="Begin.", silent=True)
        spent = time.process_time() - start
    assert len(chat.messages) == messages
    print(messages / spent)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()), int(sys.argv[2]))
