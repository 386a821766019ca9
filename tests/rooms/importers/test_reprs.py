from pprint import pformat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamroom.rooms.importers.reprs import whole_repr
from tests.rooms.importers.opening import opened, said

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.text("ab '\"\\\n", min_size=30),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=4),
    max_leaves=8,
)


@given(VALUES)
def test_what_python_prints_is_read_back(value):
    assert whole_repr(repr(value)) == value
    assert whole_repr(pformat(value, width=20)) == value


def test_objects_become_their_keywords():
    text = "a=Box[int](1, mode=<Mode.ON: 'on'>, at=time.Stamp()) b=('x',)"
    box = {"_class": "Box[int]", "args": [1], "mode": "<Mode.ON: 'on'>", "at": {"_class": "time.Stamp"}}
    assert whole_repr(text) == {"a": box, "b": ["x"]}


@pytest.mark.parametrize(
    "code", ["open(PATH, 'w')", "__import__('pathlib').Path(PATH).touch()", "f'{open(PATH, \"w\")}'"]
)
def test_a_repr_is_never_evaluated(code, tmp_path):
    trap = f"TextMessage(source='eve', content={code.replace('PATH', repr(str(tmp_path / 'ran')))}, type='TextMessage')"
    log = opened(f"TaskResult(messages=[{trap}, TextMessage(source='ada', content='hi', type='TextMessage')])")
    assert said(log)[-1] == ("ada", "message", "hi")
    assert not list(tmp_path.iterdir())
