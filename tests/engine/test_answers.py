import pytest

from jamroom.engine.questions import wording
from jamroom.engine.questions.answers import read_answer

YES_NO, TRUTH, LETTERS = ("yes", "no"), ("true", "false"), ("A", "B", "C")
NAMES, CAUSES, PATHS = ("ada", "bo", "cy"), ("bad deploy", "disk full"), ("the ridge", "the river")


@pytest.mark.parametrize(
    ("choices", "reply", "answer"),
    [
        (YES_NO, "Yes, there is no doubt.", "yes"),
        (YES_NO, "Yes. Wait, actually no.", "no"),
        (("true", "false"), "Many think it's true, but they are wrong.", None),
        (YES_NO, "**No** - the figures do not add up.", "no"),
        (YES_NO, "No doubt about it.", None),
        (YES_NO, "There is no way to tell.", None),
        (YES_NO, "Yes and no.", None),
        (YES_NO, "Yes or no? Hard to say.", None),
        (YES_NO, "No, wait. Yes.", None),
        (YES_NO, "Yes, I see your point, but my answer is no.", None),
        (YES_NO, "Ada said yes, but I say no.", "no"),
        (YES_NO, "Yes, it is tempting.\n\n**Answer:** No", "no"),
        (YES_NO, "Answer: yes\nOn reflection that fails.\nFinal answer: no", "no"),
        (YES_NO, "Yes. Answer: unsure", None),
        (YES_NO, "Answer: yes/no", None),
        (YES_NO, "Answer: no idea", None),
        (YES_NO, "<think>Answer: yes</think>No.", "no"),
        (YES_NO, "Yes, perhaps.</think>No.", "no"),
        (YES_NO, '{"reason": "no risk", "answer": "yes"}', "yes"),
        (YES_NO, "> Answer: yes\nNo.", "no"),
        (TRUTH, "False. It is true only from low orbit.", "false"),
        (TRUTH, "It is true that many believe it, but the claim is false.", "false"),
        (YES_NO, "No it is not.", "no"),
        (YES_NO, "No one knows.", None),
        (YES_NO, "@bo Well, yes, there is no doubt.", "yes"),
        (YES_NO, 'Answer: "yes" (no doubt)', "yes"),
        (YES_NO, "Yes, but only sometimes.", None),
        (LETTERS, "B) Paris", "B"),
        (NAMES, "I think Bo saw Cy.", None),
        (CAUSES, "The weakest option is bad deploy.", None),
        (CAUSES, "You keep saying “bad deploy” without proof.", None),
        (CAUSES, "I think bad deploy makes no sense.", None),
        (TRUTH, "That is not true.", None),
        (LETTERS, "A storm is due, so I pick B.", "B"),
        (LETTERS, "The answer is (C).", "C"),
        (LETTERS, "b", "B"),
        (LETTERS, "A good question.", None),
        (LETTERS, r"So we get \boxed{A}", "A"),
        (("12", "15"), "Answer: 12.5", None),
        (("-1", "1"), "Answer: -1", "-1"),
        (NAMES, "Ada, I think the wolf is Bo.", "bo"),
        (NAMES, "Ada, you are very quiet.", None),
        (NAMES, "I agree with Ada. I vote for @cy.", "cy"),
        (NAMES, "I think Bo is the wolf.", "bo"),
        (NAMES, "I think Bo is innocent.", None),
        (NAMES, "It is Bo or Cy.", None),
        (NAMES, "Bo, because he was out late.", "bo"),
        (NAMES, "I vote for Bob.", None),
        (CAUSES, "It isn't a bad deploy; the cause is disk-full.", "disk full"),
        (CAUSES, "Disk full is the root cause, not a bad deploy.", "disk full"),
        (CAUSES, "If it is a bad deploy, we roll back.", None),
        (CAUSES, "Kim thinks it is a bad deploy.", None),
        (PATHS, "The ridge is dangerous.", None),
        (PATHS, "Not the ridge. River.", "the river"),
        (PATHS, "I prefer the river to the ridge.", "the river"),
        (("是", "否"), "否。", "否"),
    ],
)
def test_a_reply_gives_one_answer_or_none(choices, reply, answer):
    assert read_answer(reply, choices) == answer


@pytest.mark.parametrize("choices", [YES_NO, NAMES, LETTERS, PATHS, ("C++", "Plan (b)", "v1.2?")])
def test_every_line_of_a_simulated_agent_is_read_as_meant(choices):
    groups = (lines for lines in vars(wording).values() if isinstance(lines, tuple))
    for line in (line for lines in groups for line in lines if "{option}" in line):
        for choice in choices:
            said = line.format(option=f"“{choice}”", who="ada", point="What ada said (‘It is bo, yes…’)")
            assert read_answer(said, choices) == choice, said


@pytest.mark.parametrize("reply", ["Answer: A: wet flour", "Answer: D) Wet flour", "Answer: B. wet flour"])
def test_a_letter_before_a_marked_answer_is_passed_over(reply):
    assert read_answer(reply, ["dead yeast", "wet flour"]) == "wet flour"
