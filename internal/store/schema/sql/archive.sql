-- DuckDB views of this archive. binsize rewrites a file that starts with this line.
-- From inside the archive's folder, run:
--
--     duckdb -init views.sql
--     FROM releases;
--
-- Each view has the columns product and release. Ids belong to one release, so
-- every join is on product, release and id. The macros at the end take the path of
-- any one profile.

-- The types keep release 1.10 from being read as a number.
CREATE OR REPLACE TEMP MACRO archived(name) AS TABLE
FROM read_parquet('product=*/release=*/' || name || '.parquet', union_by_name = true,
                  hive_partitioning = true, hive_types = {'product': VARCHAR, 'release': VARCHAR});

-- Each union adds the optional columns that no release has.
{{range tables -}}
CREATE OR REPLACE TEMP VIEW "{{.Name}}" AS FROM archived('{{.Name}}'){{with optionalColumns .}}
UNION ALL BY NAME SELECT {{.}} WHERE false{{end}};
{{end}}
-- Text that sorts as versions do: 1.9, 1.10a1, 1.10-rc1, 1.10, 1.10-hotfix, 1.10.1.
CREATE OR REPLACE TEMP MACRO version_key(release) AS
concat(array_to_string([
    CASE WHEN i = 1 AND part = 'v' THEN '' ELSE
        CASE WHEN regexp_full_match(part, 'alpha|beta|dev|nightly|pre|preview|rc|snapshot|[ab][0-9]+') THEN '0'
             WHEN part >= 'a' THEN '2' ELSE '3' END
        || format('{} {:0>20}', rtrim(part, '0123456789'), regexp_extract(part, '[0-9]+'))
    END
    FOR part, i IN regexp_extract_all(lower(release), '[0-9]+|[ab][0-9]+|[a-z]+')
], ''), '1');

-- One row a release. ordinal counts a product's releases in version order, from 1.
-- stripped_bytes and compressed_bytes are null for a release that was stored without them.
CREATE OR REPLACE TEMP VIEW releases AS
SELECT product, release, row_number() OVER versions AS ordinal, file_bytes, vm_bytes,
       file_bytes - lag(file_bytes) OVER versions AS delta, stripped_bytes, compressed_bytes
FROM (SELECT product, release, sum(file_bytes) AS file_bytes, sum(vm_bytes) AS vm_bytes,
             sum(stripped_bytes) AS stripped_bytes, sum(compressed_bytes) AS compressed_bytes
      FROM summary WHERE dimension = 'section' GROUP BY ALL)
WINDOW versions AS (PARTITION BY product ORDER BY version_key(release), release)
ORDER BY product, ordinal;

{{template "named.sql" archiveViews}}
{{template "macros.sql"}}