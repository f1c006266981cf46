"""The hidden layers of each architecture. To add one, write a function here and name it in params.yaml.

A function returns Keras layers that take (sample, lag, feature) to (sample, unit); stock layers will do,
unless they keep running statistics. Keras is imported inside, so that the names can be checked without it.
"""

from collections.abc import Callable, Sequence
from typing import Any

Architecture = Callable[[Sequence[int], float], list[Any]]
ARCHITECTURES: dict[str, Architecture] = {}


def architecture(function: Architecture) -> Architecture:
    ARCHITECTURES[function.__name__] = function
    return function


@architecture
def ann(units: Sequence[int], dropout: float) -> list[Any]:
    from keras.layers import Dense, Dropout, Flatten

    return [Flatten(), *(layer for size in units for layer in (Dense(size, "relu"), Dropout(dropout)))]


@architecture
def rnn(units: Sequence[int], dropout: float) -> list[Any]:
    from inflowcast.networks.layers import SimpleRNN, stack

    return stack(SimpleRNN, units, dropout)


@architecture
def gru(units: Sequence[int], dropout: float) -> list[Any]:
    from inflowcast.networks.layers import GRU, stack

    return stack(GRU, units, dropout)


@architecture
def lstm(units: Sequence[int], dropout: float) -> list[Any]:
    from inflowcast.networks.layers import LSTM, stack

    return stack(LSTM, units, dropout)


@architecture
def bilstm(units: Sequence[int], dropout: float) -> list[Any]:
    from inflowcast.networks.layers import BiLSTM, stack

    return stack(BiLSTM, units, dropout)
