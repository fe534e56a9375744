"""The pure decision, which both launchers follow."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from ptolemy.brain.launcher import Server
from ptolemy.brain.lifecycle import DRAIN, Desired, decide
from ptolemy.brain.state import BrainState, Demand
from ptolemy.resources.brain import Phase

T0 = datetime(2030, 1, 1, tzinfo=UTC)
SPEC, EDITED = Desired("a", idle_ttl=60), Desired("b", idle_ttl=60)
UP = Server("a", "ready", "http://brain")
BROKEN = Server("a", "failed", None, "ServerExited", "invalid magic characters")
NOBODY, WAITING, SERVING = Demand(), Demand(wanted=True), Demand(wanted=True, serving=True)
NEW = BrainState("default")


def at(seconds):
    return T0 + timedelta(seconds=seconds)


READY = decide(SPEC, NEW, UP, NOBODY, T0).state
HIBERNATING = decide(SPEC, READY, UP, NOBODY, at(60)).state
HIBERNATED = decide(SPEC, HIBERNATING, None, NOBODY, at(61)).state


def test_a_new_brain_loads_without_waiting_for_a_request():
    assert decide(SPEC, NEW, None, NOBODY, T0).action == "start"
    assert (READY.phase, READY.endpoint) == (Phase.READY, UP.url)


def test_a_first_load_that_outlasts_the_idle_time_is_not_cut():
    started = decide(SPEC, NEW, None, NOBODY, T0).state
    decision = decide(SPEC, started, replace(UP, stage="loading"), NOBODY, at(3600))
    assert (decision.state.phase, decision.action) == (Phase.LOADING, None)


def test_an_idle_brain_is_withdrawn_and_stopped():
    assert decide(SPEC, READY, UP, NOBODY, at(59)).state == READY
    assert decide(SPEC, READY, UP, NOBODY, at(60)).action == "stop"
    assert (HIBERNATING.endpoint, HIBERNATED.phase) == (None, Phase.HIBERNATED)


def test_a_lease_keeps_it_awake_for_any_time():
    assert decide(SPEC, READY, UP, SERVING, at(86_400)).state == READY


def test_a_request_during_the_stop_is_served_by_the_next_server():
    stopping = decide(SPEC, HIBERNATING, UP, WAITING, at(60))
    assert (stopping.state.endpoint, stopping.action) == (None, "stop")
    assert decide(SPEC, stopping.state, None, WAITING, at(61)).action == "start"


def test_a_longer_idle_time_does_not_wake_it():
    assert decide(replace(SPEC, idle_ttl=3600), HIBERNATED, None, NOBODY, at(62)).state == HIBERNATED


def test_a_server_removed_from_outside_is_replaced():
    going = decide(SPEC, READY, Server("a", "stopping"), NOBODY, at(1)).state
    assert (going.endpoint, going.reason) == (None, "ServerRemoved")
    assert decide(SPEC, going, None, NOBODY, at(2)).action == "start"


def test_an_edit_drains_with_a_deadline_then_stops_then_starts():
    draining = decide(EDITED, READY, UP, SERVING, T0)
    assert (draining.state.endpoint, draining.action) == (None, None)
    assert decide(EDITED, draining.state, UP, WAITING, at(1)).action == "stop"
    assert decide(EDITED, draining.state, UP, SERVING, T0 + DRAIN).action == "stop"
    assert decide(EDITED, draining.state, None, NOBODY, at(600)).action == "start"


def test_failures_back_off_further_each_time_up_to_five_minutes():
    state, now, pauses = NEW, T0, []
    for _ in range(10):
        state = decide(SPEC, state, BROKEN, WAITING, now).state
        state = decide(SPEC, state, Server("a", "stopping"), WAITING, now).state
        held = decide(SPEC, state, None, WAITING, now)
        assert (held.state.phase, held.state.detail, held.action) == (Phase.FAILED, BROKEN.detail, None)
        pauses.append((state.retry_at - now).total_seconds())
        now = state.retry_at
        retry = decide(SPEC, held.state, None, NOBODY, now)
        assert retry.action == "start"
        state = retry.state
    assert pauses == [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]


def test_the_fix_for_a_failure_does_not_wait_for_the_back_off():
    failed = decide(SPEC, NEW, BROKEN, NOBODY, T0).state
    assert decide(EDITED, failed, None, NOBODY, T0).action == "start"


def test_a_refused_edit_leaves_the_running_model_until_it_is_idle():
    refused = replace(EDITED, refusal="--tools")
    kept = decide(refused, READY, UP, NOBODY, at(1))
    assert (kept.state.phase, kept.state.endpoint, kept.action) == (Phase.DENIED, UP.url, None)
    assert decide(refused, kept.state, UP, NOBODY, at(60)).action == "stop"


def test_a_suspended_brain_stops_and_loads_again_when_resumed():
    suspended = replace(SPEC, suspend=True)
    stopping = decide(suspended, READY, UP, WAITING, at(1))
    stopped = decide(suspended, stopping.state, None, WAITING, at(2))
    assert (stopping.action, stopped.action, stopped.state.reason) == ("stop", None, "Suspended")
    assert decide(SPEC, stopped.state, None, NOBODY, at(3)).action == "start"


revisions = st.sampled_from("ab")
moments = st.tuples(
    st.builds(Desired, revisions, st.just(60), st.booleans(), st.sampled_from([None, None, "no"])),
    st.none()
    | st.builds(Server, revisions, st.sampled_from(["pending", "loading", "ready", "stopping"]), st.just("http://x"))
    | st.builds(replace, st.just(BROKEN), revision=revisions),
    st.sampled_from([NOBODY, WAITING, SERVING]),
    st.sampled_from([0, 1, 61, 400]),
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(moments, max_size=12))
def test_whatever_happens_no_response_is_cut_early_and_nothing_refused_starts(history):
    state, now = NEW, T0
    for desired, server, demand, seconds in history:
        now += timedelta(seconds=seconds)
        decision = decide(desired, state, server, demand, now)
        state = decision.state
        if decision.action == "start":
            assert server is None and desired.refusal is None and not desired.suspend
        if decision.action == "stop":
            assert state.endpoint is None
            assert not demand.serving or server.stage == "failed" or now - state.draining_since >= DRAIN
        if state.endpoint:
            assert (server.stage, server.revision, state.draining_since) == ("ready", state.revision, None)
