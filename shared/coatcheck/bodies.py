"""Size limits and gzip handling for request bodies, shared by the API and its clients."""

import gzip
import io
import re
import zlib
from itertools import islice

from coatcheck.errors import PayloadTooLarge, ValidationError

MAX_BODY_BYTES = 4 << 20  # Lambda accepts 6 MB, and base64 adds a third.
MAX_UNPACKED_BYTES = 32 << 20
MAX_JSON_VALUES = 1_000_000  # Names count too. Each value takes up to 200 bytes once parsed, and the proxy has 512 MB.
GZIP_MARK = b"\x1f\x8b"
JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_JSON_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[{[]|[-+.\w]++')


def unpacked(body: bytes) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise ValidationError.of("body", "not_gzip", "is not a whole gzip file, although its type says so") from None
    if len(content) > MAX_UNPACKED_BYTES:
        raise PayloadTooLarge.of_body("body unpacks to more than 32 MiB")
    return content


def within_json_limit(body: bytes) -> bytes:
    if len(body) > MAX_JSON_VALUES and next(islice(_JSON_VALUE.finditer(body), MAX_JSON_VALUES, None), None):
        raise PayloadTooLarge.of_body(f"body holds more than {MAX_JSON_VALUES:,} JSON names and values")
    return body
