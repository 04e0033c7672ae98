"""The user's own folders."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    return Path(os.environ.get("WORKBENCH_CACHE") or user_cache_path("glyph-workbench"))


def home_folder() -> Path:
    """Holds what must outlast a cleared cache: the window's layout, plugins and autosaves."""
    return Path(os.environ.get("WORKBENCH_HOME") or user_data_path("glyph-workbench"))
