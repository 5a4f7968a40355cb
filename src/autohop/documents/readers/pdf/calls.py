"""PDFium's functions that are called for each letter or point, in half the time of pypdfium2's.

ctypes doesn't convert their arguments: pass only integers, handles, arrays and `byref`s.
"""

import ctypes
from typing import Any

from pypdfium2 import raw


def _unconverted(function: Any) -> Any:
    copy = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    copy.restype = function.restype
    return copy


char_code = _unconverted(raw.FPDFText_GetUnicode)
char_box = _unconverted(raw.FPDFText_GetLooseCharBox)
char_is_generated = _unconverted(raw.FPDFText_IsGenerated)
char_object = _unconverted(raw.FPDFText_GetTextObject)
char_matrix = _unconverted(raw.FPDFText_GetMatrix)
char_origin = _unconverted(raw.FPDFText_GetCharOrigin)
char_font = _unconverted(raw.FPDFText_GetFontInfo)
char_size = _unconverted(raw.FPDFText_GetFontSize)
segment = _unconverted(raw.FPDFPath_GetPathSegment)
segment_point = _unconverted(raw.FPDFPathSegment_GetPoint)
segment_type = _unconverted(raw.FPDFPathSegment_GetType)
