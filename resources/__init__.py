"""Bundled data sets and presets."""

from pathlib import Path

ROOT = Path(__file__).parent
