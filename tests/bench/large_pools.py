"""Pools of any size, made in seconds: tiny distinct images with made-up features in the cache, and tables."""

import hashlib
import os
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
from harness import meniscus

CLASSES = 7
SEGMENT_ROWS = 512
KEY_BYTES = 40


def own_cache(folder):
    """While it is entered, the program keeps its cache in this folder."""
    return mock.patch.dict(os.environ, MENISCUS_CACHE=f"{folder}/cache")


def class_of(number):
    return number % CLASSES


def feature_maker(width):
    """Gives rows around their classes' centres. Each row's noise is two of a few draws, since drawing is slow."""
    generator = np.random.default_rng(0)
    centres = generator.standard_normal((CLASSES, width), "f4")
    first, second = 1.4 * generator.standard_normal((2, 2003, width), "f4")
    return lambda numbers: centres[class_of(numbers)] + first[numbers % 2003] + second[numbers % 1999]


def write_npy(path, count, width):
    rows, features = np.lib.format.open_memmap(path, "w+", "f4", (count, width)), feature_maker(width)
    for numbers in np.array_split(np.arange(count), count // SEGMENT_ROWS + 1):
        rows[numbers] = features(numbers)


def write_csv(path, count, width):
    np.savetxt(path, feature_maker(width)(np.arange(count)), "%.4f", ",")


def image_of(number):
    return b"P5 8 8 255\n" + hashlib.sha512(b"%d" % number).digest()


def name_of(number, nested):
    return f"run_{number // 1000}/{number}.pgm" if nested else f"{number}.pgm"


def write_images(folder, count, nested):
    for number in range(count):
        path = f"{folder}/{name_of(number, nested)}"
        if number % 1000 == 0:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb", buffering=0) as file:
            file.write(image_of(number))


def checksums(rows, seeds):
    """mn_checksum of each row of bytes."""

    def mix(state, word):
        state = (state ^ word) * np.uint64(0x9E3779B97F4A7C15)
        return state ^ state >> np.uint64(32)

    whole = rows.shape[1] // 32 * 32
    lanes = np.tile(np.arange(1, 5, dtype="u8"), (len(rows), 1))
    for start in range(0, whole, 32):
        lanes = mix(lanes, rows[:, start : start + 32].view("u8"))
    for word in [*lanes.T, *rows[:, whole:].T]:
        seeds = mix(seeds, word)
    return seeds


def fill_cache(cache, count):
    """Writes the segments that the default encoder would take hours over. One real image shows where, and how wide."""
    probe = Path(cache) / "probe"
    write_images(probe, 1, False)
    meniscus("embed", probe, "--out", probe / "row.npy", MENISCUS_CACHE=str(cache))
    shutil.rmtree(probe)
    (segment,) = Path(cache).glob("features/*/*")
    features = feature_maker((segment.stat().st_size - KEY_BYTES) // 4)
    segment.unlink()

    ids = np.frombuffer(b"".join(hashlib.sha256(image_of(number)).digest() for number in range(count)), "S32")
    for numbers in np.array_split(ids.argsort(), count // SEGMENT_ROWS + 1):
        items, rows = ids[numbers].view("u1").reshape(-1, 32), features(numbers)
        sums = checksums(rows.view("u1"), checksums(items, np.zeros(len(rows), "u8")))
        keys = np.hstack([items, sums.view("u1").reshape(-1, 8)]).tobytes()
        segment.with_name(hashlib.sha256(keys).hexdigest()).write_bytes(keys + rows.tobytes())
