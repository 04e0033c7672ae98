"""Commands as text that the user's shell will take."""

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

_SWITCHED_OFF = {"channels_first": "--channels-last"}


def option_words(keywords: Mapping[str, Any]) -> list[str]:
    """Python keywords as the command line's options, which have the same names."""
    words = []
    for name, value in keywords.items():
        spelt = name.replace("_", "-")
        if value is True:
            words.append(f"--{spelt}")
        elif value is False:
            words.append(_SWITCHED_OFF.get(name, f"--no-{spelt}"))
        else:
            words += [f"--{spelt}", str(value)]
    return words


def options_line(keywords: Mapping[str, Any]) -> str:
    return shell_line(option_words(keywords))


def shell_line(words: Sequence[str]) -> str:
    if sys.platform == "win32":
        return " ".join(map(_quoted_for_windows, words))
    return shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """cmd.exe knows no single quotes, and PowerShell gives braces and commas a meaning."""
    quoted = subprocess.list2cmdline([word])
    has_syntax = any(sign in word for sign in "&|<>^(){};,*'#")
    return f'"{quoted}"' if has_syntax and not quoted.startswith('"') else quoted
