"""Turns an uploaded photo into a small, upright sRGB JPEG that carries nothing but its pixels."""

import re
import struct
import warnings
from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from pillow_heif import register_heif_opener

LONG_EDGE = 1600
QUALITY = 85

# These sizes fit a worker with 1,024 MB. A baseline JPEG is scaled while it is decoded, and the others are not.
MAX_MEGAPIXELS = {"JPEG": 250, "progressive JPEG": 65, "PNG": 65, "HEIF": 52, "HEIF with alpha": 36, "WEBP": 36}
MAX_EDGE = 65_535

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_NCLX_DISPLAY_P3 = 12
_P3_PRIMARIES = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.292, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}
_JPEG_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class UnreadablePhoto(Exception):
    """The message is a short reason, safe to log: it never quotes the file."""


class _Jpeg(JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """Do nothing, because an unusual resolution tag would make Pillow refuse the whole photo."""


def prepare_photo(content: bytes) -> bytes:
    try:
        # Pillow warns of odd metadata, which is dropped anyway.
        with warnings.catch_warnings(action="ignore"):
            return _prepare(content)
    except UnreadablePhoto:
        raise
    except UnidentifiedImageError as error:
        raise UnreadablePhoto("not a JPEG, PNG, WebP or HEIC image") from error
    except Image.DecompressionBombError as error:
        raise UnreadablePhoto("too many pixels") from error
    except Exception as error:  # Decoders raise all kinds of exception for a damaged file.
        raise UnreadablePhoto("damaged or incomplete image") from error


def _prepare(content: bytes) -> bytes:
    image = _open(content)
    scale = min(1, LONG_EDGE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    # Decode a JPEG at 1/2, 1/4 or 1/8 scale if that is still at least `size`. This saves most of the time.
    drafted = image.draft(None, size)
    image.load()
    turn, profile = _orientation_fix(image), _profile(image)

    # Each step rebinds `image`, which frees the pixels of the step before.
    image = _resizable(image)
    # Hamming takes half the time of Lanczos, and is only a little softer.
    image = image.resize(size, Image.Resampling.HAMMING, drafted[1] if drafted else None)
    image = _srgb_on_white(image, profile)
    if turn is not None:
        image = image.transpose(turn)

    image.info = {}  # Otherwise Pillow would copy the comment.
    jpeg = BytesIO()
    image.save(jpeg, "JPEG", quality=QUALITY)
    return jpeg.getvalue()


def _open(content: bytes) -> Image.Image:
    """Reads the header only, and refuses what would not fit in memory."""
    image: Image.Image
    if content.startswith(b"\xff\xd8\xff"):
        # `Image.open` would refuse a phone's 200-megapixel photo. This class also reads the first frame of an MPO.
        image = _Jpeg(BytesIO(content))
        kind = _jpeg_kind(content, len(image.getbands()))
    else:
        image = Image.open(BytesIO(content), formats=("PNG", "WEBP", "HEIF"))
        kind = "HEIF with alpha" if image.format == "HEIF" and image.has_transparency_data else str(image.format)
    if image.width * image.height > MAX_MEGAPIXELS[kind] * 1_000_000 or max(image.size) > MAX_EDGE:
        raise UnreadablePhoto("too many pixels")
    return image


def _jpeg_kind(jpeg: bytes, channels: int) -> str:
    """Classify a JPEG by its memory use. One with several scans is held at full size, even when it is scaled."""
    position, sequential = 0, False
    while segment := _JPEG_SEGMENT.search(jpeg, position):
        if segment[1] == b"\xda":
            return "JPEG" if sequential and jpeg[segment.end()] == channels else "progressive JPEG"
        if segment[1] in b"\xc3\xcb":  # A lossless JPEG cannot be decoded at the smaller scale that `draft` asks for.
            raise UnreadablePhoto("lossless JPEG is not supported")
        sequential |= segment[1] in b"\xc0\xc1\xc9"
        position = segment.start(2) + int.from_bytes(segment[2])
    raise UnreadablePhoto("damaged or incomplete image")


def _orientation_fix(image: Image.Image) -> Image.Transpose | None:
    # `exif_transpose` is not used, because it writes the EXIF data back and fails on unusual tags.
    # A HEIC is turned by its decoder, and pillow-heif resets the tag.
    with suppress(Exception):
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _profile(image: Image.Image) -> bytes | None:
    if image.info.get("nclx_profile", {}).get("color_primaries") != _NCLX_DISPLAY_P3:
        return image.info.get("icc_profile")
    # A HEIC may name Display P3 and embed no profile. It is sRGB with other primaries.
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in _P3_PRIMARIES.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag, 128) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


def _resizable(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        grey = image.point(lambda value: value / 257 + 0.5).convert("L")  # `convert` alone would clip to white.
        if "transparency" in grey.info:
            grey.info["transparency"] = round(grey.info["transparency"] / 257)
        image = grey
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = {"1": "L", "P": "RGB"}.get(image.mode, image.mode)
    return image if mode == image.mode else image.convert(mode)


def _srgb_on_white(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = None
    if image.mode in ("LA", "RGBA"):
        alpha, image = image.getchannel("A"), image.convert(image.mode[:-1])
    if profile:
        # With a broken profile, or one for another kind of image, the colours are taken as they are.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.buildTransform(BytesIO(profile), srgb, image.mode, "RGB").apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image
