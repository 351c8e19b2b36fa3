-- DuckDB views of this archive. binsize rewrites a file that starts with this line.
-- From inside the archive's folder, run:
--
--     duckdb -init views.sql
--     FROM releases;
--
-- Each view has the columns product and release. Ids belong to one release, so
-- every join is on product, release and id.

-- The types keep release 1.10 from being read as a number.
CREATE OR REPLACE TEMP MACRO archived(name) AS TABLE
FROM read_parquet('product=*/release=*/' || name || '.parquet', union_by_name = true,
                  hive_partitioning = true, hive_types = {'product': VARCHAR, 'release': VARCHAR});

CREATE OR REPLACE TEMP VIEW ranges    AS FROM archived('ranges');
CREATE OR REPLACE TEMP VIEW stacks    AS FROM archived('stacks');
CREATE OR REPLACE TEMP VIEW strings   AS FROM archived('strings');
CREATE OR REPLACE TEMP VIEW functions AS FROM archived('functions');
CREATE OR REPLACE TEMP VIEW aliases   AS FROM archived('aliases');
CREATE OR REPLACE TEMP VIEW units     AS FROM archived('units');
CREATE OR REPLACE TEMP VIEW sections  AS FROM archived('sections');
CREATE OR REPLACE TEMP VIEW modules   AS FROM archived('modules');
CREATE OR REPLACE TEMP VIEW labels    AS FROM archived('labels');
CREATE OR REPLACE TEMP VIEW summary   AS FROM archived('summary');
CREATE OR REPLACE TEMP VIEW regions   AS FROM archived('regions');
CREATE OR REPLACE TEMP VIEW sources   AS FROM archived('sources');
CREATE OR REPLACE TEMP VIEW roots     AS FROM archived('roots');
CREATE OR REPLACE TEMP VIEW "references" AS FROM archived('references');

-- The union adds the optional columns if no release has a reference graph.
CREATE OR REPLACE TEMP VIEW symbols AS FROM archived('symbols') UNION ALL BY NAME
SELECT NULL::VARCHAR AS reach, NULL::INTEGER AS kept_by, NULL::BIGINT AS retained_bytes WHERE false;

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
-- stripped_bytes is null for a release that was stored without it.
CREATE OR REPLACE TEMP VIEW releases AS
SELECT product, release, row_number() OVER versions AS ordinal, file_bytes, vm_bytes,
       file_bytes - lag(file_bytes) OVER versions AS delta, stripped_bytes
FROM (SELECT product, release, sum(file_bytes) AS file_bytes, sum(vm_bytes) AS vm_bytes,
             sum(stripped_bytes) AS stripped_bytes
      FROM summary WHERE dimension = 'section' GROUP BY ALL)
WINDOW versions AS (PARTITION BY product ORDER BY version_key(release), release)
ORDER BY product, ordinal;

-- The functions, with text in place of string ids.
CREATE OR REPLACE TEMP VIEW named_functions AS
SELECT f.product, f.release, f.id, n.value AS name, s.value AS scope, k.value AS package, p.value AS file,
       f.kind, f.self_bytes, f.total_bytes
FROM functions f
JOIN strings n ON n.product = f.product AND n.release = f.release AND n.id = f.name_id
LEFT JOIN strings s ON s.product = f.product AND s.release = f.release AND s.id = f.scope_id
LEFT JOIN strings k ON k.product = f.product AND k.release = f.release AND k.id = f.package_id
LEFT JOIN strings p ON p.product = f.product AND p.release = f.release AND p.id = f.path_id;

-- The symbols, with their names and addresses.
CREATE OR REPLACE TEMP VIEW named_symbols AS
SELECT y.product, y.release, y.id, m.name AS module, s.name AS section,
       m.base_address::HUGEINT + s.address + y.start AS address, y.size,
       f.name, f.scope, f.package, f.file, f.kind, l.value AS linkage_name, y.duplicate_of,
       y.retained_bytes, y.kept_by, y.reach
FROM symbols y
JOIN sections s ON s.product = y.product AND s.release = y.release AND s.id = y.section_id
JOIN modules m ON m.product = y.product AND m.release = y.release AND m.id = s.module_id
JOIN named_functions f ON f.product = y.product AND f.release = y.release AND f.id = y.function_id
LEFT JOIN strings l ON l.product = y.product AND l.release = y.release AND l.id = y.linkage_name_id;

-- One row a range, with all its names. A release's sum(size) is the size of its files.
-- symbol, scope, package and symbol_file are of the outermost function;
-- function, file and line are of the innermost.
CREATE OR REPLACE TEMP VIEW bytes AS
SELECT r.product, r.release, m.name AS module, s.segment, s.name AS section, s.kind AS section_kind,
       CASE WHEN r.size > 0 THEN s.file_offset + r.start END AS file_offset,
       m.base_address::HUGEINT + s.address + r.start AS address,
       r.size, r.zerofill,
       CASE WHEN s.address IS NULL THEN 0 ELSE r.size + r.zerofill END AS vm_size,
       r.kind, r.evidence,
       coalesce(u.source, u.archive || '(' || u.object || ')', u.object, u.archive) AS unit, u.archive,
       o.name AS symbol, o.scope, o.package, o.file AS symbol_file,
       i.name AS function, p.value AS file, r.line, k.depth, r.stack_id, r.symbol_id
FROM ranges r
JOIN sections s ON s.product = r.product AND s.release = r.release AND s.id = r.section_id
JOIN modules m ON m.product = r.product AND m.release = r.release AND m.id = s.module_id
LEFT JOIN units u ON u.product = r.product AND u.release = r.release AND u.id = r.unit_id
LEFT JOIN symbols y ON y.product = r.product AND y.release = r.release AND y.id = r.symbol_id
LEFT JOIN named_functions o ON o.product = r.product AND o.release = r.release AND o.id = y.function_id
LEFT JOIN stacks k ON k.product = r.product AND k.release = r.release AND k.id = r.stack_id
LEFT JOIN named_functions i ON i.product = r.product AND i.release = r.release AND i.id = k.function_id
LEFT JOIN strings p ON p.product = r.product AND p.release = r.release AND p.id = r.path_id;
