"""The steps of gradient descent. Only this file needs torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from .encoding import Singles
from .layers import LEVELS, forward, is_hidden_matrix


class Learner:
    """Muon for the hidden matrices, for it needs fewer maps than Adam. Adam for the rest."""

    def __init__(self, state: Mapping[str, Singles], importance: Singles) -> None:
        """`state` holds the weights, and after a first step their "mean:" and "square:" too."""
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._coarse = torch.bfloat16 if _has_bfloat16(self._device) else torch.float32
        self._state = {name: self._tensor(array).clone() for name, array in state.items()}
        self._weights = {n: w.requires_grad_() for n, w in self._state.items() if ":" not in n}
        self._importance = self._tensor(importance / importance.sum())
        self._levels = self._tensor(np.array(LEVELS, np.float32)[:, None])

    def state(self) -> dict[str, Singles]:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self._state.items()}

    def step(
        self, pictures: Any, context: Singles, targets: Singles, count: int, rate: float
    ) -> float:
        """`count` is the number of this step, from 1. A foreign map's targets are NaN."""
        loss = self._loss(*map(self._tensor, (pictures, context, targets)))
        gradients = torch.autograd.grad(loss, list(self._weights.values()))
        with torch.no_grad():
            length = float(torch.linalg.vector_norm(torch.stack([g.norm() for g in gradients])))
            for (name, weight), gradient in zip(self._weights.items(), gradients, strict=True):
                mean = self._state.setdefault(f"mean:{name}", torch.zeros_like(weight))
                mean.lerp_(gradient.mul_(min(1, 1 / length)), 0.1)
                if is_hidden_matrix(name):
                    move = self._orthogonal(gradient.lerp_(mean, 0.9))
                    weight.mul_(1 - 0.03 * rate).sub_(
                        move, alpha=0.2 * rate * max(move.shape) ** 0.5
                    )
                else:
                    square = self._state.setdefault(f"square:{name}", torch.zeros_like(weight))
                    size = (square.lerp_(gradient**2, 0.01) / (1 - 0.99**count)).sqrt() + 1e-8
                    weight.addcdiv_(mean, size, value=-0.35 * rate / (1 - 0.9**count))
        return float(loss.detach())

    def _loss(self, pictures: Any, context: Any, targets: Any) -> Any:
        answers, odds = forward(
            self._weights, pictures, context, torch.relu, lambda x: x.to(self._coarse)
        )
        foreign = targets[:, 0].isnan()
        errors = (answers[:, 0] - targets.nan_to_num()).abs()
        # Quantile regression on ln(error) makes the intervals hold what they claim.
        excess = (errors.detach() + 1e-4).log()[:, None] - answers[:, 1:]
        quantiles = torch.maximum(self._levels * excess, (self._levels - 1) * excess).sum(1)
        # Errors count by 1/√σ: by 1, hopeless maps take all the effort; by 1/σ, the easy ones do.
        weighted = errors * (-0.5 * answers[:, 1].detach().clamp(-5, 0)).exp()
        usual = (((weighted + 0.2 * quantiles) @ self._importance) * ~foreign).mean()
        return usual + 0.3 * torch.nn.functional.binary_cross_entropy_with_logits(
            odds, foreign.float()
        )

    def _orthogonal(self, matrix: Any) -> Any:
        """The nearest orthogonal matrix, roughly, by Jordan's Newton-Schulz iteration."""
        tall = matrix.shape[0] > matrix.shape[1]
        x = (matrix / (matrix.norm() + 1e-12)).to(self._coarse)
        x = x.T if tall else x
        for _ in range(5):
            square = x @ x.T
            x = torch.addmm(
                x, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445
            )
        return x.T if tall else x

    def _tensor(self, array: Any) -> Any:
        return torch.from_numpy(array).to(self._device)


def _has_bfloat16(device: Any) -> bool:
    """Where the hardware lacks it, it is far slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
