"""The other libraries' side of compare_peers.py and compare_deepxde.py."""

STEPS_PER_CALL = {"cpu": 4, "cuda": 20}
