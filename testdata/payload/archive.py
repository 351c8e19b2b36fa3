"""Writes pyinstaller.pkg with PyInstaller's own writers."""

import tempfile
from pathlib import Path

from PyInstaller.archive.writers import CArchiveWriter, ZlibArchiveWriter

SOURCES = {
    "shop": ("shop/__init__.py", "NAME = 'shop'"),
    "shop.cart": ("shop/cart.py", "def total(prices): return sum(prices)"),
    "util": ("util.py", f"SQUARES = {[n * n for n in range(40)]}"),
}

with tempfile.TemporaryDirectory() as folder:
    pyz, notes = Path(folder, "PYZ.pyz"), Path(folder, "notes.txt")
    notes.write_text("A note. " * 100)
    ZlibArchiveWriter(
        str(pyz),
        [(name, path, "PYMODULE") for name, (path, _) in SOURCES.items()],
        {name: compile(text, path, "exec") for name, (path, text) in SOURCES.items()},
    )
    entries = [
        ("data/notes.txt", str(notes), True, "x"),
        ("PYZ.pyz", str(pyz), False, "z"),
        ("u", "", False, "o"),
    ]
    CArchiveWriter("pyinstaller.pkg", entries, "libpython3.so")
