"""Writes profiles with pyarrow, as another producer would from SPEC.md.

Usage: produce.py SOURCE OUT. OUT/minimal is made from nothing, and the other
folders in OUT hold the rows of the profile SOURCE in other Parquet dialects.
"""

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS = {
    "modules": "id name format arch build_id base_address path file_offset file_size"
    " code_id debug_id debug_name debug_path",
    "sections": "id module_id segment name kind pseudo permissions size zerofill"
    " file_offset address load_address",
    "ranges": "section_id start size zerofill stack_id path_id line symbol_id unit_id"
    " kind evidence",
    "stacks": "id parent_id function_id call_path_id call_line depth",
    "functions": "id name_id scope_id package_id path_id kind self_bytes total_bytes",
    "symbols": "id section_id start size function_id linkage_name_id duplicate_of",
    "aliases": "symbol_id name_id",
    "units": "id module_id source object archive language",
    "strings": "id value",
    "labels": "key value",
    "summary": "module dimension name file_bytes vm_bytes",
}
ZERO = dict.fromkeys(
    ["id", "module_id", "section_id", "start", "zerofill", "file_offset"], 0
)
MINIMAL: dict[str, dict[str, Any]] = {
    "modules": {"name": "boot", "format": "elf", "base_address": 0, "file_size": 512},
    "sections": {"name": ".text", "kind": "a new kind", "pseudo": False, "size": 512},
    "ranges": {"size": 512, "kind": "content", "evidence": "a new word"},
}
DIALECTS: dict[str, dict[str, Any]] = {
    "default": {},
    "small-pages": {
        "row_group_size": 700,
        "data_page_size": 64,
        "write_batch_size": 50,
    },
    "plain": {
        "use_dictionary": False,
        "compression": "none",
        "write_statistics": False,
    },
    "old": {"version": "1.0", "compression": "gzip", "dictionary_pagesize_limit": 100},
    "v2": {
        "data_page_version": "2.0",
        "compression": "zstd",
        "write_page_checksum": True,
    },
    "delta": {"use_dictionary": False},
}


def write(table: pa.Table, path: Path, **options: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    metadata = {"binsize.version": "1", "binsize.profile_id": "from pyarrow"}
    pq.write_table(table.replace_schema_metadata(metadata), path, **options)


def delta(table: pa.Table) -> dict[str, str]:
    return {
        f.name: "DELTA_LENGTH_BYTE_ARRAY"
        if f.type == pa.string()
        else "DELTA_BINARY_PACKED"
        for f in table.schema
        if f.type == pa.string() or pa.types.is_integer(f.type)
    }


def main(source: Path, out: Path) -> None:
    for name, columns in COLUMNS.items():
        file = f"{name}.parquet"
        rows = [ZERO | MINIMAL[name]] if name in MINIMAL else []
        write(
            pa.table({c: [r.get(c) for r in rows] for c in columns.split()}),
            out / "minimal" / file,
        )

        table = pq.read_table(source / file, columns=columns.split()[::-1])
        extra = pa.array([{"size": [1.5], "id": "x"}] * table.num_rows)
        table = table.add_column(0, "extra", extra)
        for dialect, options in DIALECTS.items():
            encodings = delta(table) if dialect == "delta" else None
            write(table, out / dialect / file, column_encoding=encodings, **options)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
