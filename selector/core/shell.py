"""Commands for the user to paste."""

import shlex
import subprocess
import sys


def shell_line(*words: object) -> str:
    """Quoted for this system: the Windows command prompt takes single quotes for part of a word."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])
