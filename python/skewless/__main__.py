"""The `skewless` command, which is part of the library."""

import os
import signal
import sys

from skewless import _library


def main() -> int:
    # The command handles Ctrl-C itself, and a second one ends it at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _library.load()
    return _library.bridge.main(b"".join(os.fsencode(argument) + b"\0" for argument in sys.argv[1:]))


if __name__ == "__main__":
    sys.exit(main())
