"""Frames of real texture with one faint mark drawn in. The backgrounds differ far more than the marks do."""

from functools import cache

import numpy as np
from harness import data
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter


@cache
def files_of(*folders):
    return [file for folder in folders for file in sorted(data(folder).iterdir())]


def photographs(*folders, zoom=1):
    """Whole images, mirrored at random, and dimmed if a bright mark would not show."""

    def draw(random):
        image = Image.open(random.choice(files_of(*folders))).convert("RGB")
        pixels = np.asarray(image.resize((image.width * zoom, image.height * zoom), Image.BICUBIC), np.float32)
        return pixels[:, :: random.choice([-1, 1])] * min(random.uniform(0.85, 1.1), 160 / pixels.mean())

    return draw


def mosaics(*folders, across):
    """Different images side by side, at one mean brightness, with the seams left in."""

    def draw(random):
        tiles = np.array([photographs(*folders)(random) for _ in range(across**2)])
        tiles += random.uniform(90, 160) - tiles.mean((1, 2, 3), keepdims=True)
        return np.vstack([np.hstack(row) for row in np.split(tiles, across)])

    return draw


def stroke(side, points, width):
    """A line's share of each pixel of a square."""
    canvas = Image.new("L", (4 * side, 4 * side))
    ImageDraw.Draw(canvas).line([tuple(4 * (point + side / 2)) for point in points], 255, round(4 * width))
    return np.asarray(canvas.reduce(4)) / 255


def shape_of(kind, radius, random):
    """How much of each pixel of a small square the mark covers."""
    length = 9 * radius
    side = int(length if kind in ("scratch", "hair") else 6 * radius) + 6
    turn = np.exp(1j * random.uniform(0, 2 * np.pi))
    y, x = np.mgrid[:side, :side] - side / 2
    place = (x + 1j * y) * turn
    if kind in ("scratch", "hair"):
        along = np.linspace(-0.5, 0.5, 20)
        path = length * (along + 1j * (kind == "hair") * 0.12 * np.sin(6 * along)) * turn
        return stroke(side, np.c_[path.real, path.imag], random.uniform(1, 2) + radius / 15)
    if kind == "ring":
        return np.clip(1.5 - abs(abs(place) - 1.6 * radius), 0, 1)
    if kind == "pits":
        centres = 2 * radius * np.exp(2j * np.pi * (np.arange(5) + random.uniform(0, 0.6, 5)) / 5)
        return np.clip(radius / 2.5 + 0.5 - abs(place[..., None] - centres).min(2), 0, 1)
    reach = radius * (2 if kind in ("blur", "grain") else 1)
    squash = random.uniform(0.8, 1.25)
    return np.clip(2 - 1.5 * np.hypot(place.real * squash, place.imag / squash) / reach, 0, 1)


def add_mark(frame, kind, random):
    """Draws into the frame, and returns the pixels that the mark covers."""
    height, width = frame.shape[:2]
    cover = shape_of(kind, random.uniform(0.7, 1.4) * (height * width) ** 0.25 / 3, random)[..., None]
    top, left = (random.integers(0, extent - len(cover)) for extent in (height, width))
    window = np.s_[top : top + len(cover), left : left + len(cover)]
    part = frame[window]
    # Much fainter, and the eye cannot tell a mark from the texture's own: 3.5 to 5.5 deviations, in 14 to 110 grey levels.
    contrast = np.clip(random.uniform(3.5, 5.5) * (part - gaussian_filter(part, (6, 6, 0))).std(), 14, 110)
    if kind == "blur":
        change = gaussian_filter(part, (2.5, 2.5, 0)) - part
    elif kind == "grain":
        change = random.normal(0, contrast / 3, cover.shape)
    elif kind == "stain":
        change = contrast * np.array([0.25, 0, -0.25])
    else:
        change = contrast * {"bright": 1, "ring": 1, "scratch": random.choice([-1, 1])}.get(kind, -1)
    part += cover * change
    covered = np.zeros((height, width), bool)
    covered[window] = cover[..., 0] > 0.25
    return covered


def write_pool(folder, background, kinds, count):
    """Writes a subfolder for each kind, and returns the pixels of each file's mark as rows of y and x."""
    marks = {}
    for number in range(count):
        random, kind = np.random.default_rng(number), kinds[number % len(kinds)]
        frame, file = background(random), folder / kind / f"{number:04}.jpg"
        if kind != "clean":
            marks[file] = np.argwhere(add_mark(frame, kind, random))
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(frame.round().clip(0, 255).astype(np.uint8)).save(file, quality=95)
    return marks


PLAIN = ("clean", "dark", "bright", "scratch", "blur")
OTHER = ("clean", "hair", "ring", "pits", "grain", "stain")
STEEL = ("neu-steel/crazing", "neu-steel/rolled-in_scale", "neu-steel/pitted_surface")

# The features were chosen on the first five. The rest, with their textures and the other marks, only confirm.
POOLS = {
    "steel": (photographs(*STEEL), PLAIN, 300),
    "steel-mosaic": (mosaics(*STEEL[:2], across=3), PLAIN, 300),
    "micrographs": (photographs("uhcs-steel/spheroidite"), PLAIN, 300),
    "shadowgraphs": (photographs("inkjet-microdrop/frames"), PLAIN, 200),
    "mostly-clean": (photographs(*STEEL, zoom=2), ("clean",) * 17 + PLAIN[1:4], 400),
    "strip-mosaic": (mosaics("x-sdd/oxide_scale_of_temperature_system", across=4), PLAIN, 300),
    "inclusions": (photographs("neu-steel/inclusion", "neu-steel/patches", zoom=2), OTHER, 300),
    "pearlite": (photographs("uhcs-steel/pearlite", "uhcs-steel/network"), OTHER, 300),
    "rolled-strip": (mosaics("x-sdd/finishing_roll_printing", across=3), ("clean",) * 15 + OTHER[1:], 400),
}
