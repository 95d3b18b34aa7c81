"""Guards 400 copies of its argument as one response, and prints whether that was cut."""

import sys

from pawl import LoopError, Pawl

try:
    list(Pawl().guard([sys.argv[1]] * 400, read=lambda text: {"reasoning": text}))
    print("passed")
except LoopError:
    print("cut")
