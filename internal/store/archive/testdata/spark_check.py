"""Runs the example in local mode, then its join in the same session. Usage: EXAMPLE ARCHIVE"""

import runpy
import sys

from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.files.openCostInBytes", "0")
    .config("spark.sql.sources.parallelPartitionDiscovery.threshold", "1000")
    .getOrCreate()
)
sys.argv.pop(0)
example = runpy.run_path(sys.argv[0], run_name="__main__")
print()
for row in (
    example["symbol_sizes"](spark, sys.argv[1]).where("symbol = 'main'").collect()
):
    print(row.product, row.release, row.bytes, sep=",")

# Only the newer releases have this column.
print()
summary = example["table"](spark, sys.argv[1], "summary")
sections = summary.where("dimension = 'section' and stripped_bytes is not null")
for row in sections.groupBy("product", "release").sum("stripped_bytes").collect():
    print(*row, sep=",")

# Decode every column of every table once.
for name in [
    "ranges",
    "stacks",
    "strings",
    "functions",
    "symbols",
    "aliases",
    "units",
    "sections",
    "modules",
    "labels",
    "regions",
    "sources",
]:
    spark.read.parquet(
        f"{sys.argv[1]}/product=app/release=1.10/{name}.parquet"
    ).collect()
