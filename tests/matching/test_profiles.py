from wantads.matching.profiles import Profile


def test_a_profile_adds_up_and_drops_what_is_avoided():
    profile = Profile.of([("Tea", 1), ("golf", 9), ("jazz", 1), ("tea ", 3)], avoids=["Golf"])
    assert profile.interests == (("Tea", 1), ("jazz", 0.25))
