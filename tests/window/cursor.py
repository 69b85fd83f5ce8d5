"""Prints the width, height and tip of the cursor that the X server shows."""

from ctypes import CDLL, POINTER, c_ushort, c_void_p

x11, fixes = CDLL("libX11.so.6"), CDLL("libXfixes.so.3")
x11.XOpenDisplay.restype = c_void_p
fixes.XFixesGetCursorImage.restype = POINTER(c_ushort * 6)  # It begins with x and y.
print(*fixes.XFixesGetCursorImage(c_void_p(x11.XOpenDisplay(None))).contents[2:])
