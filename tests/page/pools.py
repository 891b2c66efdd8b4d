"""Pools for the page's tests. Each function fills a folder, and returns every image's true class by its name."""

import random
import shutil

ROUND, LONG, CROSSED = '<b>round</b> & "good"', "=1+1 <img src=x onerror=alert(1)>", "it's </li> étoilé, 十字"
SHAPES = {
    ROUND: lambda x, y, size: x * x + y * y < size * size,
    LONG: lambda x, y, size: abs(x) < 2 * size and abs(y) < size / 4,
    CROSSED: lambda x, y, size: max(abs(x), abs(y)) < 2 * size and min(abs(x), abs(y)) < size / 5,
}


def write_image(path, width, height, level, white=255):
    """Writes a PGM file whose pixels are level(x, y)."""
    depth = 1 if white < 256 else 2
    pixels = b"".join(level(x, y).to_bytes(depth, "big") for y in range(height) for x in range(width))
    path.write_bytes(b"P5 %d %d %d\n" % (width, height, white) + pixels)


def shapes(folder, each=20, seed=1):
    """Three kinds of shape, whose names and whose files' names are full of markup and quotes."""
    generator, truth = random.Random(seed), {}
    for number in range(each * len(SHAPES)):
        kind, inside = list(SHAPES.items())[number % len(SHAPES)]
        # No two are copies, which would count as one image.
        size, left, top = generator.uniform(8, 11), 24 + number % 16, 24 + number // 16
        name = f"""{number:03} <img src=x onerror="alert('{number}')">, &amp; é.pgm"""
        write_image(
            folder / name, 64, 64, lambda x, y, a=(inside, left, top, size): 255 * a[0](x - a[1], y - a[2], a[3])
        )
        truth[name] = kind
    return truth


def sample(folder, source, each=12):
    """Some of each class of a real set, under names that hide the class."""
    generator, truth = random.Random(1), {}
    for kind in sorted(path for path in source.iterdir() if path.is_dir()):
        for file in generator.sample(sorted(kind.iterdir()), each):
            name = f"<i>{generator.getrandbits(32):08x}'{file.suffix}"
            shutil.copy(file, folder / name)
            truth[name] = f'<u>"{kind.name}"</u>'
    return truth
