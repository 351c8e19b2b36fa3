"""Prints, as CSV, how each package grew from release to release of an archive.

Usage: spark-submit growth_by_package.py ARCHIVE
"""

import csv
import re
import sys

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

KEYS = ["product", "release"]
EARLY = re.compile(r"alpha|beta|dev|nightly|pre|preview|rc|snapshot|[ab][0-9]+")


def table(spark: SparkSession, archive: str, name: str) -> DataFrame:
    """One table of all the releases."""
    # Otherwise release 1.10 becomes the number 1.1.
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
    # Older releases lack the optional columns, so the schema must come from all files.
    reader = spark.read.option("mergeSchema", "true")
    return reader.option("pathGlobFilter", f"{name}.parquet").parquet(archive)


def version_key(release: str) -> list[tuple[int, str, int]]:
    """Sorts releases as binsize-query history does."""
    parts = re.findall(r"[0-9]+|[ab][0-9]+|[a-z]+", release.lower())
    key = []
    for part in parts[1:] if parts[:1] == ["v"] else parts:
        word = part.rstrip("0123456789")
        rank = 0 if EARLY.fullmatch(part) else 2 if word else 3
        key.append((rank, word, int(part[len(word) :] or 0)))
    return [*key, (1, "", 0)]


def growth_by_package(spark: SparkSession, archive: str) -> DataFrame:
    """The size and change of each package in each release, in version order."""
    summary = table(spark, archive, "summary").where(F.col("dimension") == "package")
    sizes = (
        summary.groupBy(*KEYS, "name").agg(F.sum("file_bytes").alias("bytes")).cache()
    )
    releases = sizes.select(*KEYS).distinct()
    names = sorted(
        {r.release for r in releases.collect()}, key=lambda r: (version_key(r), r)
    )
    ordinal = F.array_position(F.lit(names), F.col("release"))

    # A package that a release lacks has the size 0 there, so coming and going count.
    every = releases.join(sizes.select("product", "name").distinct(), "product")
    in_order = Window.partitionBy("product", "name").orderBy(ordinal)
    return (
        every.join(sizes, [*KEYS, "name"], "left")
        .fillna(0, "bytes")
        .withColumn(
            "delta", F.col("bytes") - F.coalesce(F.lag("bytes").over(in_order), "bytes")
        )
        .orderBy("product", ordinal, F.desc("delta"), "name")
    )


def symbol_sizes(spark: SparkSession, archive: str) -> DataFrame:
    """The size of each symbol in each release, by a join from ranges to names."""
    rows = table(spark, archive, "ranges").select(*KEYS, "symbol_id", "size")
    for name, key, column in [
        ("symbols", "symbol_id", "function_id"),
        ("functions", "function_id", "name_id"),
        ("strings", "name_id", "value"),
    ]:
        # Ids belong to one release, so the join is on all three.
        other = table(spark, archive, name).select(
            *KEYS, F.col("id").alias(key), column
        )
        rows = rows.join(other, [*KEYS, key], "left")
    return rows.groupBy(*KEYS, F.col("value").alias("symbol")).agg(
        F.sum("size").alias("bytes")
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    growth = growth_by_package(SparkSession.builder.getOrCreate(), sys.argv[1])
    csv.writer(sys.stdout, lineterminator="\n").writerows(
        [growth.columns, *growth.collect()]
    )
