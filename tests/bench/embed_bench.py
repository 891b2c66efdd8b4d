"""Encoding images with DINOv2-small"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.modules["openvino_telemetry"] = None  # OpenVINO's converter sends usage data otherwise

import numpy as np
import openvino as ov
import torch
from harness import PROGRAM, data, median_seconds, print_table
from PIL import Image
from transformers import AutoModel

SET, TIMED, COMPARED, REPEATS = "neu-steel", 400, 100, 3
SIDE, BATCH = 224, 4
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
BLOCKS = ("cls6", "mean9", "std9", "cls12", "max12")


def resized(file):
    return Image.open(file).convert("RGB").resize((SIDE, SIDE), Image.BICUBIC)


def pixels(files):
    batch = np.stack([np.asarray(resized(file)) for file in files]) / np.float32(255)
    return np.ascontiguousarray(((batch - MEAN) / DEVIATION).transpose(0, 3, 1, 2))


class ClassToken(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, batch):
        return self.model(pixel_values=batch).pooler_output


def openvino_seconds(model, files):
    """From files, on all cores, in its default precision, with loading and warming up left out."""
    exported = torch.export.export(ClassToken(model).eval(), (torch.zeros(BATCH, 3, SIDE, SIDE),))
    streams = {"NUM_STREAMS": len(os.sched_getaffinity(0))}
    queue = ov.AsyncInferQueue(ov.compile_model(ov.convert_model(exported), "CPU", streams))

    def encode(some):
        for first in range(0, len(some), BATCH):
            queue.start_async(pixels(some[first : first + BATCH]))
        queue.wait_all()

    encode(files[: 4 * BATCH])
    return median_seconds(lambda: encode(files), REPEATS)


def embed(folder, precision):
    """The whole process, with an empty cache. Returns the features and its peak memory in MB."""
    with tempfile.TemporaryDirectory() as scratch:
        out, peak = Path(scratch, "features.npy"), Path(scratch, "peak")
        # Measured by a small parent, since a child's peak starts from its parent's.
        command = ["time", "-f%M", "-o", peak, PROGRAM, "embed", folder, "--out", out, "--precision", precision]
        subprocess.run(command, env=os.environ | {"MENISCUS_CACHE": scratch}, check=True, capture_output=True)
        return np.load(out), int(peak.read_text()) * 1024 / 1e6


@torch.no_grad()
def reference_blocks(model, file):
    states = model(torch.from_numpy(pixels([file])), output_hidden_states=True)
    middle, late = (model.layernorm(states.hidden_states[depth])[0] for depth in (6, 9))
    last = states.last_hidden_state[0]
    return torch.stack([middle[0], late[1:].mean(0), late[1:].std(0, correction=0), last[0], last[1:].amax(0)])


def cosines(first, second):
    return (first * second).sum(2) / np.linalg.norm(first, axis=2) / np.linalg.norm(second, axis=2)


def standardised(features):
    return (features - features.mean(0)) / features.std(0)


def compare_speed(model, files, folder):
    copies = [shutil.copy(file, folder / f"{i:04}{file.suffix}") for i, file in enumerate(files)]
    peaks = []
    ours = median_seconds(lambda: peaks.append(embed(folder, "fastest")[1]), REPEATS)
    theirs = openvino_seconds(model, copies)
    print_table(
        [f"{len(files)} images of {SET}", "Images a second", "Against OpenVINO", "Peak memory, MB"],
        [
            ["meniscus embed, whole process", f"{len(files) / ours:.1f}", f"{theirs / ours:.2f}", f"{max(peaks):.0f}"],
            ["OpenVINO, without loading", f"{len(files) / theirs:.1f}", "1", ""],
        ],
    )


def compare_features(model, files, folder):
    for i, file in enumerate(files):  # already resized, so that both sides see the same pixels
        resized(file).save(folder / f"{i:04}.png")
    expected = np.stack([reference_blocks(model, file) for file in sorted(folder.iterdir())]).astype(np.float64)
    exact, fast = (embed(folder, precision)[0][:, :-2].reshape(expected.shape) for precision in ("float32", "fastest"))
    centred = cosines(standardised(fast), standardised(expected))
    print_table(
        [f"Against transformers, {len(files)} images", *BLOCKS],
        [
            ["float32, least cosine", *(f"{value:.6f}" for value in cosines(exact, expected).min(0))],
            ["fastest, mean cosine after standardising", *(f"{value:.4f}" for value in centred.mean(0))],
        ],
    )


def main():
    model = AutoModel.from_pretrained("facebook/dinov2-small")
    files = random.Random(0).sample(sorted(data(SET).glob("*/*.*")), TIMED)
    with tempfile.TemporaryDirectory() as compared, tempfile.TemporaryDirectory() as timed:
        compare_features(model, files[:COMPARED], Path(compared))  # first, since it may download the weights
        compare_speed(model, files, Path(timed))
