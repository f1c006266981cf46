"""The scikit-learn members. Each maps the issue day's scaled features to the scaled targets of every lead."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import onnx
import skl2onnx
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

_KERNEL_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
kernel (float[case, feature] state) => (double[case, lead] targets) {
    damped32 = Asinh(state)
    damped = Cast <to = 11> (damped32)
    plain = Cast <to = 11> (state)
    lengths = ReduceSumSquare <axes = [1]> (damped)
    own = Mul(lengths, minus_gamma)
    cross = Gemm(damped, centres, centre_lengths)
    exponent = Add(own, cross)
    likeness = Exp(exponent)
    trend = Gemm(plain, linear, intercept)
    targets = Gemm(likeness, curved, trend)
}
"""


class KernelRidge:
    """A linear trend, which carries on into floods larger than any seen, plus Gaussian bumps on known states."""

    CENTRES, TREND = 400, 0.08

    def __init__(self, sharpness: float, seed: int) -> None:
        self.sharpness, self.seed = sharpness, seed

    def fit(self, state: np.ndarray, targets: np.ndarray, sample_weight: np.ndarray) -> Self:
        centres, gamma = min(self.CENTRES, len(state)), self.sharpness / state.shape[1]
        self.bumps = Nystroem(gamma=gamma, n_components=centres, random_state=self.seed).fit(np.arcsinh(state))
        self.ridge = Ridge(1.0).fit(self._expanded(state), targets, sample_weight)
        return self

    def predict(self, state: np.ndarray) -> np.ndarray:
        return self.ridge.predict(self._expanded(state))

    def _expanded(self, state: np.ndarray) -> np.ndarray:
        return np.hstack([self.bumps.transform(np.arcsinh(state)), self.TREND * state])

    def to_onnx(self) -> Any:
        """Written out, as skl2onnx has no converter for Nystroem; in doubles, as its weights nearly cancel."""
        centres, gamma = self.bumps.components_, self.bumps.gamma
        curved, linear = np.split(np.atleast_2d(self.ridge.coef_).T, [len(centres)])
        constants = {
            "minus_gamma": np.array(-gamma),
            "centres": 2 * gamma * centres.T,
            "centre_lengths": -gamma * (centres**2).sum(axis=1),
            "linear": self.TREND * linear,
            "intercept": np.atleast_1d(self.ridge.intercept_),
            "curved": self.bumps.normalization_.T @ curved,
        }
        model = onnx.parser.parse_model(_KERNEL_GRAPH)
        model.graph.initializer.extend(map(onnx.numpy_helper.from_array, constants.values(), constants))
        return model


def _perceptron(seed: int, cases: int) -> MLPRegressor:
    """It takes about the same number of steps on any record, so that a short one is not left untrained."""
    batch = min(128, cases // 2)
    epochs = int(np.clip(800 * batch / cases, 8, 60))
    return MLPRegressor(
        hidden_layer_sizes=(64,),
        alpha=4.0,
        batch_size=batch,
        learning_rate_init=2e-3,
        max_iter=epochs,
        random_state=seed,
    )


# Each takes a seed and the number of cases. Perceptrons hold the GIL, so they stand apart and do not run together.
MEMBERS: dict[str, Callable[[int, int], Any]] = {
    "perceptron-1": _perceptron,
    "ridge": lambda seed, cases: Ridge(100.0),
    "broad-kernel": lambda seed, cases: KernelRidge(0.3, seed),
    "sharp-kernel": lambda seed, cases: KernelRidge(0.7, seed + 1),
    "perceptron-2": lambda seed, cases: _perceptron(seed + 1, cases),
}


def fit_member(name: str, state: np.ndarray, targets: np.ndarray, weights: np.ndarray, seed: int) -> Any:
    one_or_many = targets[:, 0] if targets.shape[1] == 1 else targets
    return MEMBERS[name](seed, len(state)).fit(state.astype(float), one_or_many.astype(float), sample_weight=weights)


def export_member(name: str, member: Any, state: np.ndarray) -> bytes:
    if isinstance(member, KernelRidge):
        return member.to_onnx().SerializeToString()
    model = skl2onnx.to_onnx(member, state[:1].astype(np.float32), name=name, target_opset=17)
    operator_sets = sorted({(entry.domain, entry.version) for entry in model.opset_import})  # their order varies
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*entry) for entry in operator_sets)
    return model.SerializeToString()
