"""Encoding images and sentences"""

import ctypes
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

sys.modules["openvino_telemetry"] = None  # OpenVINO's converter sends usage data otherwise

import numpy as np
import openvino as ov
import torch
from harness import PROGRAM, ROOT, data, median_seconds, meniscus, print_table
from PIL import Image
from transformers import AutoModel, AutoTokenizer

SET, TIMED, TIMED_SLOWLY, COMPARED, CALIBRATED = "neu-steel", 160, 60, 100, 32
REPEATS, CALLS = 2, 21
CONVERTED, CACHE = ROOT / "build" / "openvino", ROOT / "build" / "embed-cache"
DINOV2 = "facebook/dinov2-small"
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

# Classifies one image a number of times.
CLASSIFY = """
local mn, model, image, calls = require "meniscus", ...
model, image = mn.model.load(model), mn.image.read(image)
for _ = 1, tonumber(calls) do
  model:classify(image)
end
"""

# The least that a process can do to answer with a converted model. It keeps what it compiles in a cache.
PEER_PROCESS = """
import sys
sys.modules["openvino_telemetry"] = None
import numpy as np, openvino as ov
from PIL import Image
model, image, cache = sys.argv[1:]
image = np.float32(Image.open(image).convert("RGB").resize((224, 224), Image.BICUBIC)) / 255
ov.Core().compile_model(model, "CPU", {"CACHE_DIR": cache})(image.transpose(2, 0, 1)[None])
"""


def resized(file):
    image = file if isinstance(file, Image.Image) else Image.open(file)
    return image.convert("RGB").resize((SIDE, SIDE), Image.BICUBIC)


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


def converted(name):
    """The paths of OpenVINO's model, and of its int8 as NNCF calibrates it on images like the timed ones."""
    plain, int8 = (CONVERTED / f"{Path(name).name}-{kind}.xml" for kind in ("plain", "int8"))
    if not int8.exists():
        import nncf

        network, scale = AutoModel.from_pretrained(name), (0.5, 0.5) if name == SIGLIP else ()
        module = Pooled(getattr(network, "vision_model", network)).eval()
        any_batch = [{0: torch.export.Dim.AUTO}]
        model = ov.convert_model(
            torch.export.export(module, (torch.zeros(BATCH, 3, SIDE, SIDE),), dynamic_shapes=any_batch)
        )
        model.reshape([-1, 3, SIDE, SIDE])
        ov.save_model(model, plain, compress_to_fp16=False)
        files = random.Random(1).sample(sorted(data(SET).glob("*/*.*")), CALIBRATED)
        images = nncf.Dataset([pixels([file], *scale) for file in files])
        model = nncf.quantize(model, images, model_type=nncf.ModelType.TRANSFORMER, subset_size=CALIBRATED)
        ov.save_model(model, int8, compress_to_fp16=False)
    return plain, int8


def with_batch(path, batch):
    model = ov.Core().read_model(path)
    model.reshape([batch, 3, SIDE, SIDE])
    return model


def least_seconds(work):
    return min(median_seconds(work, 1) for _ in range(REPEATS))


def openvino_seconds(path, files):
    """From files, on all cores, with loading and warming up left out."""
    streams = {"NUM_STREAMS": len(os.sched_getaffinity(0))}
    queue = ov.AsyncInferQueue(ov.compile_model(with_batch(path, BATCH), "CPU", streams))

    def encode(some):
        for first in range(0, len(some), BATCH):
            queue.start_async(pixels(some[first : first + BATCH]))
        queue.wait_all()

    encode(files[: len(queue) * BATCH])
    return least_seconds(lambda: encode(files))


def forget_features():
    shutil.rmtree(CACHE / "features", ignore_errors=True)


def embed(folder, *options):
    """The whole process, with no features cached. Returns the features and its peak memory in MB."""
    forget_features()
    with tempfile.TemporaryDirectory() as scratch:
        out, peak = Path(scratch, "features.npy"), Path(scratch, "peak")
        # Measured by a small parent, since a child's peak starts from its parent's.
        command = ["time", "-f%M", "-o", peak, PROGRAM, "embed", folder, "--out", out, *options]
        subprocess.run(command, check=True, capture_output=True)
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


def speed_row(name, title, files, count):
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, f"{i:04}{files[i % len(files)].suffix}") for i in range(count)]
        for i, copy in enumerate(copies):  # bytes after its end make a repeated image a new one to the cache
            copy.write_bytes(files[i % len(files)].read_bytes() + bytes(i // len(files)))
        ours = least_seconds(lambda: peaks.append(embed(folder, "--encoder", name)[1]))
        peers = [openvino_seconds(path, copies) for path in converted(name)]
    theirs = [cell for seconds in peers for cell in (f"{count / seconds:.1f}", f"{seconds / ours:.2f}")]
    return [f"{Path(name).name}, {count} of {title}", f"{count / ours:.1f}", f"{max(peaks):.0f}", *theirs]


def compare_speed(files):
    frames = sorted(data("inkjet-microdrop").glob("frames/*"))
    print_table(
        ["Images a second", "embed, whole process", "Peak MB", "OpenVINO, loaded", "Times", "Its int8", "Times"],
        [
            speed_row(DINOV2, SET, files, TIMED),
            speed_row(DINOV2, "2048 x 1536", frames, TIMED_SLOWLY),
            speed_row(SIGLIP, SET, files, TIMED_SLOWLY),
        ],
    )


def library_seconds(model_path, image_path, threads):
    """One call of mn_model_classify."""
    library = ctypes.CDLL(str(PROGRAM.with_name("libmeniscus.so")))
    model, image = ctypes.c_void_p(), ctypes.c_void_p()
    answer = ctypes.create_string_buffer(256)

    def call(function, *arguments):
        if function(*arguments, None):
            sys.exit(f"{function.__name__} failed")

    call(library.mn_model_load, bytes(model_path), ctypes.byref(model))
    call(library.mn_image_read, bytes(image_path), 0, ctypes.byref(image))
    library.mn_model_set_threads(model, threads)
    seconds = median_seconds(lambda: call(library.mn_model_classify, model, image, answer), CALLS)
    library.mn_image_free(image)
    library.mn_model_free(model)
    return seconds


def openvino_latencies(path, image, scratch):
    """Seconds for a whole process, and for one call in latency mode on all cores and on one."""
    single, loaded = scratch / path.name, Image.open(image).copy()
    ov.save_model(with_batch(path, 1), single, compress_to_fp16=False)
    command = [sys.executable, "-c", PEER_PROCESS, single, image, scratch / "compiled"]
    seconds = [median_seconds(lambda: subprocess.run(command, check=True), 3)]
    for threads in 0, 1:
        model = ov.compile_model(single, "CPU", {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads})
        seconds.append(median_seconds(lambda model=model: model(pixels([loaded])), CALLS))
    return seconds


def compare_latency(files, scratch):
    model, script, image = scratch / "model.safetensors", scratch / "classify.lua", files[0]
    for file in files[1 : 1 + FEW]:
        (scratch / "pool" / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, scratch / "pool" / file.parent.name)
    meniscus("teach", scratch / "pool", "--from-folders")
    meniscus("export", scratch / "pool", model)
    script.write_text(CLASSIFY)
    once, often = (least_seconds(lambda n=n: meniscus("run", script, model, image, n)) for n in (1, 1 + CALLS))
    whole = median_seconds(lambda: (forget_features(), meniscus("predict", model, image)), 5)
    process, shared, alone = zip(*(openvino_latencies(path, image, scratch) for path in converted(DINOV2)), strict=True)
    rows = [
        ("predict MODEL IMAGE, whole process", whole, *process),
        ("model:classify", (often - once) / CALLS, *shared),
        ("mn_model_classify", library_seconds(model, image, 0), *shared),
        ("The same on one thread", library_seconds(model, image, 1), *alone),
    ]
    print_table(
        ["One image, ms", "Meniscus", "OpenVINO", "Its int8"],
        [[title, *(f"{1000 * value:.0f}" for value in seconds)] for title, *seconds in rows],
    )


def compare_features(files, folder):
    for i, file in enumerate(files):  # already resized, so that both sides see the same pixels
        resized(file).save(folder / f"{i:04}.png")
    model, files = AutoModel.from_pretrained(DINOV2), sorted(folder.iterdir())
    expected = np.stack([reference_blocks(model, file) for file in files]).astype(np.float64)
    exact, fast = (
        embed(folder, "--precision", precision)[0][:, : expected[0].size].reshape(expected.shape)
        for precision in ("float32", "fastest")
    )
    centred = cosines(standardised(fast), standardised(expected))
    peer = ov.compile_model(with_batch(converted(DINOV2)[1], 1), "CPU")
    theirs = np.stack([peer(pixels([file]))[0] for file in files])
    their_cosine = cosines(standardised(theirs), standardised(expected[:, [BLOCKS.index("cls12")]])).mean()
    print_table(
        [f"Against transformers, {len(files)} images", *BLOCKS],
        [
            ["float32, least cosine", *(f"{value:.6f}" for value in cosines(exact, expected).min(0))],
            ["fastest, mean cosine after standardising", *(f"{value:.4f}" for value in centred.mean(0))],
            ["The same for OpenVINO's int8", *(f"{their_cosine:.4f}" if name == "cls12" else "" for name in BLOCKS)],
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
    print_table(["CPU time", *speed, "float32, least cosine", "fastest, centred cosine", "Same tokens"], rows)


# A cache of its own, since it is emptied.
@mock.patch.dict(os.environ, MENISCUS_CACHE=str(CACHE))
def main():
    files = random.Random(0).sample(sorted(data(SET).glob("*/*.*")), TIMED)
    with tempfile.TemporaryDirectory() as compared, tempfile.TemporaryDirectory() as scratch:
        compare_features(files[:COMPARED], Path(compared))  # these two first, since they may download weights
        compare_towers(sorted(Path(compared).iterdir())[:FEW])
        compare_speed(files)
        compare_latency(files, Path(scratch))
