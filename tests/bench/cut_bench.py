"""`meniscus cut` against scikit-image: whether the measures agree, and the time that each takes."""

import io
import os
import resource
import statistics
import tempfile
from pathlib import Path

import numpy as np
from harness import data, meniscus, print_table
from PIL import Image
from scipy import ndimage
from skimage import filters, measure, segmentation, transform

REPEATS = 3

MEASURES = {
    "x": lambda region: region.centroid[1],
    "y": lambda region: region.centroid[0],
    "left": lambda region: region.bbox[1],
    "top": lambda region: region.bbox[0],
    "width": lambda region: region.bbox[3] - region.bbox[1],
    "height": lambda region: region.bbox[2] - region.bbox[0],
    "area": lambda region: region.area,
    "diameter": lambda region: region.equivalent_diameter_area,
    "major_axis": lambda region: region.axis_major_length,
    "minor_axis": lambda region: region.axis_minor_length,
    "eccentricity": lambda region: region.eccentricity,
    "perimeter": lambda region: region.perimeter_crofton,
    "feret": lambda region: region.feret_diameter_max,
    "solidity": lambda region: region.solidity,
}

# Both sides measure our reading of each file, since Pillow garbles the last row of some of these TIFFs.
SCRIPT = """
local mn = require "meniscus"
for line in io.lines() do
  local path, copy = line:match("(.*)\\t(.*)")
  local mask = mn.image.read(path)
  mask:save(copy)
  local measures, columns = mask:measure(), {}
  for name in ("%s"):gmatch("%%S+") do
    columns[#columns + 1] = measures[name]
  end
  io.write(require "meniscus.host.csv".format(9, table.unpack(columns)))
end
"""


def compare_measures(scratch):
    paths = sorted(data("in713c-lpbf").glob("*/*.tif"))
    script = scratch / "measure.lua"
    script.write_text(SCRIPT % " ".join(MEASURES))
    copies = [scratch / f"mask-{index}.png" for index in range(len(paths))]
    lines = "".join(f"{path}\t{copy}\n" for path, copy in zip(paths, copies, strict=True))
    ours = np.loadtxt(io.StringIO(meniscus("run", script, stdin=lines)), delimiter=",")
    masks = (np.asarray(Image.open(copy)) > 0 for copy in copies)
    regions = (region for mask in masks for region in measure.regionprops(measure.label(mask)))
    theirs = np.array([[value(region) for value in MEASURES.values()] for region in regions])
    differences = np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1)
    print(f"{len(ours)} objects in the {len(paths)} images of in713c-lpbf\n")
    rows = [
        [name, f"{column.max():.0e}", (column > 1e-4).sum()]
        for name, column in zip(MEASURES, differences.T, strict=True)
    ]
    print_table(["Measure", "Largest relative difference", "Objects past 1e-4"], rows)


def cut_with_scikit_image(frames, out):
    """The same steps, as simply and cheaply as that library allows, with the settings given rather than found."""
    count = 0
    for path in sorted(frames.glob("*.jpg")):
        image = Image.open(path)
        grey = np.asarray(image.convert("L"), dtype=np.float32)
        light = filters.gaussian(transform.downscale_local_mean(grey, 8), 12, preserve_range=True)
        contrast = 1 - grey / transform.resize(light, grey.shape, order=1, preserve_range=True)
        objects = segmentation.clear_border(measure.label(ndimage.binary_fill_holes(contrast > 0.4)))
        for region in measure.regionprops(objects):
            if region.area >= 5:
                count += 1
                top, left, bottom, right = region.bbox
                image.crop((left - 4, top - 4, right + 4, bottom + 4)).save(out / f"{count}.png")
                for value in MEASURES.values():
                    value(region)


def processor_seconds(work, who):
    times = []
    for _ in range(REPEATS):
        before = sum(resource.getrusage(who)[:2])
        work()
        times.append(sum(resource.getrusage(who)[:2]) - before)
    return statistics.median(times)


def compare_speed(scratch):
    frames = data("inkjet-microdrop") / "frames"

    def cut():
        meniscus("cut", frames, "--out", scratch / "ours", MENISCUS_CACHE=tempfile.mkdtemp(dir=scratch))

    ours = processor_seconds(cut, resource.RUSAGE_CHILDREN)
    theirs = processor_seconds(lambda: cut_with_scikit_image(frames, scratch), resource.RUSAGE_SELF)
    print(
        f"The {len(os.listdir(frames))} frames of inkjet-microdrop, from files to crops; Python's start is left out\n"
    )
    rows = [["meniscus cut", f"{ours:.2f}", "1.0"], ["scikit-image", f"{theirs:.2f}", f"{theirs / ours:.1f}"]]
    print_table(["Program", "Processor seconds", "Ratio"], rows)


def main():
    with tempfile.TemporaryDirectory() as name:
        compare_measures(Path(name))
        compare_speed(Path(name))
