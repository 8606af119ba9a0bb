"""Greet whoever waves."""

from contextlib import suppress

from skel_action_ros import ActionClient

with suppress(KeyboardInterrupt), ActionClient() as actions:
    actions.wait_until_ready()
    print("Wave at the camera.", flush=True)
    while True:
        if event := actions.wait_for(["wave", "two_hand_wave"]):
            print(f"Hello, person {event.person}!", flush=True)
