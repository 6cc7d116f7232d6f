"""The Adam step of an antisymmetric RNN on one Runge-Kutta step."""
