"""How a Brain's settings and its server's log are read."""

import math

import pytest
from pydantic import ValidationError

from ptolemy.brain import llama
from ptolemy.settings.brain import BrainSettings


def test_what_the_server_logged_while_serving_is_never_quoted():
    log = "0.1 I srv main: model loaded\n0.2 E srv cannot parse: my private question\n"
    assert llama.why_it_exited(log, 134) == "exit status 134"


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("2.5", 2.5), ("never", math.inf)])
def test_durations_are_read_as_in_kubernetes(text, seconds):
    assert BrainSettings(idle_ttl=text).idle_ttl == seconds


@pytest.mark.parametrize("text", ["", "0s", "-5", "nan", "five minutes"])
def test_a_bad_duration_is_refused(text):
    with pytest.raises(ValidationError):
        BrainSettings(idle_ttl=text)
