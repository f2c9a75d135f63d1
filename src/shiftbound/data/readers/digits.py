"""The training sets of MNIST, USPS, SVHN and MNIST-M."""

import bz2
import gzip
import io
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shiftbound._support.errors import InputError
from shiftbound.data import files
from shiftbound.data.domain import Domain
from shiftbound.data.pictures import as_digit_pixels, decode
from shiftbound.data.readers import hub_parquet


def digit_domain(pictures: Iterable[NDArray[Any]], labels: ArrayLike) -> Domain:
    pixels, digits = as_digit_pixels(pictures), np.asarray(labels, np.int64)
    if len(pixels) != len(digits):
        raise InputError(f"it has {len(pixels)} images but {len(digits)} labels.")
    return Domain(pixels, digits, tuple("0123456789"))


def read_mnist(path: Path, _: str) -> Domain:
    def body(pattern: str, header_bytes: int) -> NDArray[np.uint8]:
        name, content = files.single(path, pattern + r"-ubyte(\.gz)?")
        unpacked = gzip.decompress(content) if name.endswith(".gz") else content
        return np.frombuffer(unpacked, np.uint8, offset=header_bytes)

    images = body("train-images[-.]idx3", 16).reshape(-1, 28, 28)
    return digit_domain(images, body("train-labels[-.]idx1", 8))


def read_usps(path: Path, _: str) -> Domain:
    from sklearn.datasets import load_svmlight_file

    name, content = files.single(path, r"usps(\.bz2)?")
    text = bz2.decompress(content) if name.endswith(".bz2") else content
    values, labels = load_svmlight_file(io.BytesIO(text), n_features=256, zero_based=False)
    # Values lie in [-1, 1], and the label is the digit plus one.
    return digit_domain((values.toarray().reshape(-1, 16, 16) + 1) * 127.5, labels - 1)


def read_svhn(path: Path, _: str) -> Domain:
    from scipy.io import loadmat

    matrices = loadmat(io.BytesIO(files.single(path, r"train_32x32\.mat")[1]))
    # The digit 0 has the label 10.
    return digit_domain(matrices["X"].transpose(3, 0, 1, 2), matrices["y"].ravel() % 10)


def read_mnist_m(path: Path, _: str) -> Domain:
    listing, images = r"mnist_m_train_labels\.txt", r"mnist_m_train/\d+\.png"
    found = files.matching(path, f"{listing}|{images}|{hub_parquet.TRAINING_FILES}")
    if any(name.lower().endswith(".png") for name in found):
        labels = dict(line.split() for line in files.lines(files.single(path, listing)[1]))
        pictures = [
            hub_parquet.Picture(name, labels[PurePosixPath(name).name], content)
            for name, content in found.items()
            if name.lower().endswith(".png")
        ]
    else:
        pictures = list(hub_parquet.pictures(found))
    return digit_domain(
        (np.asarray(decode(picture.content, picture.name)) for picture in pictures),
        [int(picture.label) for picture in pictures],
    )
