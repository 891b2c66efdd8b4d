"""Encoding images and sentences"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.modules["openvino_telemetry"] = None  # OpenVINO's converter sends usage data otherwise

import numpy as np
import openvino as ov
import torch
from harness import PROGRAM, data, median_seconds, meniscus, print_table
from PIL import Image
from transformers import AutoModel, AutoTokenizer

SET, TIMED, COMPARED, REPEATS = "neu-steel", 400, 100, 3
SIDE, BATCH = 224, 4
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
BLOCKS = ("cls6", "mean9", "std9", "cls12", "max12")

SIGLIP, BERT, RESNET = "google/siglip-base-patch16-224", "google-bert/bert-base-uncased", "microsoft/resnet-50"
FEW, TIMED_FEW = 16, 8
SENTENCES = [
    f"a photo of a {defect} {place}"
    for defect in ("long thin crack", "round dark pore", "shallow scratch", "patch of rolled-in scale")
    for place in ("on steel", "on a grey surface", "in a printed part, seen from above", "between two layers of metal")
]
AWKWARD = ["Crème brûlée, naïve façade!", "ΟΔΟΣ Σίσυφος", "İstanbul ß", "Трещина", "裂纹 ひび割れ 균열", "شرخ दरार", ""]
AWKWARD += ["it's 3.5µm—wide… “so” ½ ﬁ", "a\u200bb\u00adc\tx\u00a0y", "x😀y", "$5+3^2=`a`|~"]

# Saves the vectors of some images or sentences. Prints their tokens, and the CPU seconds that one takes once loaded.
SCRIPT = """
local mn, json = require "meniscus", require "meniscus.host.json"
local job = json.decode(...)
local encoder = mn.encoder[job.files and "open" or "text"](job.name, { precision = job.precision })
local function encode(count)
  if not job.files then
    return encoder:embed { table.unpack(job.sentences, 1, count) }
  end
  local rows = {}
  for i = 1, count do
    rows[i] = encoder:encode(mn.image.read(job.files[i])):slice(1, 1, encoder:blocks()[1].width)
  end
  return mn.tensor.stack(rows)
end
encode(1)
local count, start, tokens = #(job.files or job.sentences), os.clock(), {}
encode(count):save(job.out)
local seconds = (os.clock() - start) / count
for i, sentence in ipairs(job.awkward or {}) do
  tokens[i] = encoder:tokens(sentence)
end
print(json.encode { seconds = seconds, tokens = tokens })
"""


def resized(file):
    return Image.open(file).convert("RGB").resize((SIDE, SIDE), Image.BICUBIC)


def pixels(files, mean=MEAN, deviation=DEVIATION):
    batch = np.stack([np.asarray(resized(file)) for file in files]) / np.float32(255)
    return np.ascontiguousarray(((batch - mean) / deviation).transpose(0, 3, 1, 2))


class Pooled(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, batch):
        return self.model(batch).pooler_output.flatten(1)


class MeanToken(Pooled):
    def forward(self, batch):
        mask = batch != self.model.config.pad_token_id
        tokens = self.model(batch, attention_mask=mask).last_hidden_state
        return (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def openvino_seconds(model, files):
    """From files, on all cores, in its default precision, with loading and warming up left out."""
    exported = torch.export.export(Pooled(model).eval(), (torch.zeros(BATCH, 3, SIDE, SIDE),))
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


def our_vectors(job, precision):
    with tempfile.TemporaryDirectory() as scratch:
        script, out = Path(scratch, "encode.lua"), Path(scratch, "out.npy")
        script.write_text(SCRIPT)
        job = json.dumps(job | {"precision": precision, "out": str(out)})
        result = json.loads(meniscus("run", script, job, MENISCUS_CACHE=os.devnull))
        return np.load(out), result["seconds"], result["tokens"]


def openvino_cpu_seconds(module, inputs, size):
    """For one item, on one thread, in its default precision, in batches of this size."""
    batches = [batch.numpy() for batch in inputs[:TIMED_FEW].split(size)]
    converted = ov.convert_model(torch.export.export(module.eval(), (inputs[:size],)))
    compiled = ov.compile_model(converted, "CPU", {"INFERENCE_NUM_THREADS": 1})
    compiled(batches[0])
    start = time.process_time()
    for batch in batches:
        compiled(batch)
    return (time.process_time() - start) / TIMED_FEW


@torch.no_grad()
def compare_tower(title, module, inputs, job, tokenizer=None):
    expected = module(inputs).numpy()[:, None].astype(np.float64)
    exact, _, tokens = our_vectors(job, "float32")
    theirs = min(openvino_cpu_seconds(module, inputs, size) for size in (1, TIMED_FEW))
    fast, ours, _ = our_vectors(job, "fastest")
    centred = cosines(fast[:, None] - fast.mean(0), expected - expected.mean(0)).mean()
    accuracy = [f"{cosines(exact[:, None], expected).min():.6f}", f"{centred:.4f}"]
    same = "" if tokenizer is None else tokens == tokenizer(AWKWARD).input_ids
    return [title, f"{1000 * ours:.0f}", f"{1000 * theirs:.0f}", f"{theirs / ours:.2f}", *accuracy, same]


def compare_towers(files):
    siglip, bert, resnet = map(AutoModel.from_pretrained, (SIGLIP, BERT, RESNET))
    rows = []
    for name, model, batch in (
        (SIGLIP, siglip.vision_model, pixels(files, 0.5, 0.5)),
        (RESNET, resnet, pixels(files)),
    ):
        job = {"name": name, "files": list(map(str, files))}
        rows.append(compare_tower(f"{name}, an image", Pooled(model), torch.from_numpy(batch), job))
    for name, module, padding in (SIGLIP, Pooled(siglip.text_model), "max_length"), (BERT, MeanToken(bert), True):
        tokenizer = AutoTokenizer.from_pretrained(name)
        tokens = torch.tensor(tokenizer(SENTENCES, padding=padding).input_ids)
        job = {"name": name, "sentences": SENTENCES, "awkward": AWKWARD}
        rows.append(compare_tower(f"{name}, a sentence", module, tokens, job, tokenizer))
    speed = ["CPU ms", "OpenVINO's", "Against OpenVINO"]
    print_table(["One thread", *speed, "float32, least cosine", "fastest, centred cosine", "Same tokens"], rows)


def main():
    model = AutoModel.from_pretrained("facebook/dinov2-small")
    files = random.Random(0).sample(sorted(data(SET).glob("*/*.*")), TIMED)
    with tempfile.TemporaryDirectory() as compared, tempfile.TemporaryDirectory() as timed:
        compare_features(model, files[:COMPARED], Path(compared))  # first, since it may download the weights
        compare_speed(model, files, Path(timed))
        compare_towers(sorted(Path(compared).iterdir())[:FEW])
