"""Times photo preparation beside a plain Pillow resize, and measures its memory and its likeness to the original.

usage: python tests/benchmarks/photo_speed.py

The plain resize decodes the whole photo and converts no colours. `thumbnail` is the same with Pillow's own shortcuts
left on. Times are medians of runs that take turns; memory is the peak of a fresh process, on Linux.
"""

import math
import subprocess
import sys
import time
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median

from PIL import Image, ImageChops, ImageOps, ImageStat

from coatcheck.workloads.yard.photo import LONG_EDGE, QUALITY, prepare_photo

RUNS = 9


def resized(content, reducing_gap=None):
    image = Image.open(BytesIO(content))
    # Rotating after the resize is faster.
    image.thumbnail((LONG_EDGE, LONG_EDGE), Image.Resampling.LANCZOS, reducing_gap)
    return ImageOps.exif_transpose(image)


def plain_resize(content, reducing_gap=None):
    jpeg = BytesIO()
    resized(content, reducing_gap).save(jpeg, "JPEG", quality=QUALITY)
    return jpeg.getvalue()


WAYS = {"coatcheck": prepare_photo, "plain": plain_resize, "thumbnail": partial(plain_resize, reducing_gap=2.0)}


def noisy_jpeg(size, **options):
    """Make a JPEG with fine detail and noise, so that it has about the bytes per pixel of a phone's photo."""

    def noise(cell, sigma):
        return Image.effect_noise((size[0] // cell, size[1] // cell), sigma).resize(size, Image.Resampling.BICUBIC)

    image = Image.merge("RGB", [noise(cell, 35) for cell in (300, 120, 60)])
    for cell, sigma in ((24, 22), (6, 14), (1, 3)):
        image = ImageChops.add(image, noise(cell, sigma).convert("RGB"), offset=-128)
    jpeg = BytesIO()
    image.save(jpeg, "JPEG", quality=90, **options)
    return jpeg.getvalue()


def likeness(jpeg, original):
    """PSNR in dB against a full Lanczos resize that was never compressed."""
    errors = ImageStat.Stat(ImageChops.difference(Image.open(BytesIO(jpeg)), resized(original))).rms
    return 10 * math.log10(255**2 * 3 / sum(error**2 for error in errors))


def peak_megabytes(way, content):
    return int(subprocess.run([sys.executable, __file__, way], input=content, capture_output=True, check=True).stdout)


def compare(name, content, same_colours=True):
    times = {way: [] for way in WAYS}
    for _ in range(RUNS):
        for way, prepare in WAYS.items():
            start = time.perf_counter()
            prepare(content)
            times[way].append(time.perf_counter() - start)
    print(f"{name}, {len(content) / 1e6:.1f} MB")
    for way, prepare in WAYS.items():
        seconds, ratio = median(times[way]), median(times["plain"]) / median(times[way])
        psnr = f"{likeness(prepare(content), content):6.1f} dB" if same_colours else ""
        print(f"  {way:10}{seconds * 1000:6.0f} ms{ratio:6.2f}x{peak_megabytes(way, content):6} MB{psnr}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        WAYS[sys.argv[1]](sys.stdin.buffer.read())
        # Not `ru_maxrss`, which starts from the parent's peak.
        print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024)
    else:
        import bench  # noqa: F401
        from photos import exif, p3_profile

        for name, size in {"12 MP": (4032, 3024), "48 MP": (8064, 6048)}.items():
            compare(name, noisy_jpeg(size))
            portrait = noisy_jpeg(size, exif=exif(6), icc_profile=p3_profile())
            compare(f"{name}, turned, Display P3", portrait, same_colours=False)
