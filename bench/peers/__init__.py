"""The Adam step of bench/cases in PyTorch and JAX, for compare_peers.py."""
