"""The conformance suite on an agent's own desktop. Its cases of several agents on one desktop, and of the user's input
there, do not apply: test_beside_the_user.py and test_view.py have those of this one.
"""

import pytest

from agentic_desktop.conformance import suite
from support.own_desktop import user_typing


class BesideTheUser:
    @pytest.fixture(autouse=True)
    def _user_types(self, stage, rig):
        with user_typing(rig):
            yield


class TestT3Mouse(BesideTheUser, suite.TestT3Mouse):
    pass


class TestT4Keyboard(BesideTheUser, suite.TestT4Keyboard):
    test_text_never_mixes_with_a_modifier_that_the_human_holds = None


class TestT8Changes(BesideTheUser, suite.TestT8Changes):
    pass


class TestElements(BesideTheUser, suite.TestElements):
    test_a_ref_keeps_its_number_and_belongs_to_one_agent = None


class TestSelectors(BesideTheUser, suite.TestSelectors):
    pass


class TestWindows(BesideTheUser, suite.TestWindows):
    pass


class TestPictures(BesideTheUser, suite.TestPictures):
    pass


class TestFewerRoundTrips(suite.TestFewerRoundTrips):
    test_an_action_returns_what_changed_and_names_what_opened = None
    test_a_batch_is_checked_whole_before_its_first_step = None  # It counts on a grant without the clipboard.


class TestT1StartsDisabled(suite.TestT1StartsDisabled):
    pass


class TestT9Stops(suite.TestT9Stops):
    test_during_a_drag_only_our_holds_are_released = None


class TestT10NothingIsSeenAfterAStop(suite.TestT10NothingIsSeenAfterAStop):
    pass


class TestT13EmergencyShortcut(suite.TestT13EmergencyShortcut):
    pass
