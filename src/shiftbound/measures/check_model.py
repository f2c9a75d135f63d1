"""A cheap check model: kernel ridge regression that teaches itself the target.

Rows should be in random order, since at most the first `MAX_ROWS` of each side are fitted. The
rest are only scored, so the cost grows linearly with them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import blas, lapack
from scipy.special import softmax

MAX_ROWS = 1500
TEMPERATURE = 0.1
"""Turns the regression's scores into soft labels."""
_SHARPNESS, _RIDGE = 2.0, 0.3
_BLOCK_ROWS = 256  # a block of the kernel then stays in the cache
_SAMPLED_ROWS, _SPARSE_SHARE = 51, 0.02
_Array = NDArray[Any]


class SourceModel:
    """Ridge regression on one-hot labels, with an RBF kernel on centred rows of length 1."""

    def __init__(self, inputs: _Array, labels: _Array, classes: int) -> None:
        inputs, labels = inputs[:MAX_ROWS], labels[:MAX_ROWS]
        self.centre = inputs.mean(0)
        # A constant column keeps some of a row's length, which matters when columns are few.
        self._height = 0.3 * float(np.sqrt(inputs.var(0).sum())) + 1e-12
        self.rows = self.unit(inputs, self.centre)
        known = (labels[:, None] == np.arange(classes)).astype(np.float32)
        self.shares = known.mean(0)
        self.root = _root_of_inverse(_kernel(self.rows, self.rows))
        self.weights = self.root.T @ (self.root @ (known - self.shares))
        self.left_out = known - self.weights / _diagonal(self.root)
        """Each fitted row's scores from all the others."""

    def unit(self, inputs: _Array, centre: _Array) -> _Array:
        rows = np.full((len(inputs), len(centre) + 1), self._height, np.float32)
        rows[:, :-1] = inputs - centre
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def scores(self, inputs: _Array, centre: _Array, rows: _Array, weights: _Array) -> _Array:
        """Of new inputs, under a regression with these rows and weights."""
        if not len(inputs):
            return np.zeros((0, len(self.shares)), np.float32)
        blocks = np.split(inputs, range(_BLOCK_ROWS, len(inputs), _BLOCK_ROWS))
        usual = np.median(inputs[:_SAMPLED_ROWS], axis=0)
        kernels: Iterator[_Array]
        if np.mean(inputs[:_SAMPLED_ROWS] != usual) > _SPARSE_SHARE:
            kernels = (_kernel(self.unit(block, centre), rows) for block in blocks)
        else:
            kernels = self._sparse_kernels(blocks, usual, centre, rows)
        return np.concatenate([kernel @ weights + self.shares for kernel in kernels])

    def _sparse_kernels(
        self, blocks: list[_Array], usual: _Array, centre: _Array, rows: _Array
    ) -> Iterator[_Array]:
        """The same kernels for rows that are `usual` in almost every column, as words are."""
        offset = np.r_[usual - centre, self._height].astype(np.float32)
        columns, of_offset = np.ascontiguousarray(rows[:, :-1].T), rows @ offset
        for block in blocks:
            places = np.nonzero(block != usual)
            changes = sparse.csr_array((block[places] - usual[places[1]], places), block.shape)
            squares = (changes * changes).sum(1) + 2 * (changes @ offset[:-1]) + offset @ offset
            cosines = (changes @ columns + of_offset) / np.sqrt(squares)[:, None]
            yield np.exp(_SHARPNESS * (cosines - 1))


class TargetModel:
    """The source model, extended with the first `fitted` target rows, centred on `centre`."""

    def __init__(
        self, source: SourceModel, inputs: _Array, centre: _Array, fitted: int | None = None
    ) -> None:
        fitted = fitted or MAX_ROWS
        self._source, self._others, self._centre = source, inputs[fitted:], centre
        self._rows = source.unit(inputs[:fitted], centre)
        across = _kernel(self._rows, source.rows)
        self.fitted_scores = across @ source.weights + source.shares
        """Of the fitted target rows, from the source alone."""
        self._explained = blas.strmm(1, source.root, across.T, lower=True, overwrite_b=True)
        # The Schur complement's inverse is the target's block of the joint inverse.
        self._root = _root_of_inverse(
            _kernel(self._rows, self._rows) - self._explained.T @ self._explained
        )

    def scores(self, rounds: int = 6, balance: float = 0.5) -> _Array:
        """Scores of every target row, after some rounds of self-training.

        A round turns the scores into soft labels, pulls their class shares towards the source's by
        `balance`, and scores each row again from the source and all the other target rows.
        """
        source, scores = self._source, self.fitted_scores
        weights, diagonal = np.zeros_like(scores), _diagonal(self._root)
        for _ in range(rounds):
            soft = softmax(scores / TEMPERATURE, axis=1)
            soft *= ((source.shares + 1e-6) / (soft.mean(0) + 1e-6)) ** balance
            soft /= soft.sum(1, keepdims=True)
            weights = self._root.T @ (self._root @ (soft - self.fitted_scores))
            scores = soft - weights / diagonal
        if not len(self._others):
            return np.asarray(scores)
        rows = np.concatenate([source.rows, self._rows])
        of_source = source.weights - source.root.T @ (self._explained @ weights)
        joint = np.concatenate([of_source, weights])
        return np.concatenate([scores, source.scores(self._others, self._centre, rows, joint)])


def self_taught_labels(
    source: _Array,
    labels: _Array,
    target: _Array,
    classes: int,
    rounds: int = 6,
    balance: float = 0.5,
) -> _Array:
    """Labels for the target, with each side centred on its own mean."""
    model = TargetModel(SourceModel(source, labels, classes), target, target.mean(0))
    return np.asarray(model.scores(rounds, balance).argmax(1))


def _kernel(left: _Array, right: _Array) -> _Array:
    kernel = (_SHARPNESS * left) @ right.T
    kernel -= _SHARPNESS
    return np.asarray(np.exp(kernel, out=kernel))


def _root_of_inverse(kernel: _Array) -> _Array:
    """The lower triangular R for which R'R is the inverse of the kernel plus the ridge."""
    kernel[np.diag_indices_from(kernel)] += _RIDGE
    factor, _ = lapack.spotrf(kernel.T, lower=True, clean=True, overwrite_a=True)
    return np.asarray(lapack.strtri(factor, lower=True, overwrite_c=True)[0])


def _diagonal(root: _Array) -> _Array:
    """Of R'R, as a column."""
    return np.asarray(np.einsum("ij,ij->j", root, root)[:, None])
