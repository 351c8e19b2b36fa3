-- DuckDB views of this profile. From inside its folder, run:
--
--     duckdb -init views.sql
--     SELECT symbol, sum(size) AS size FROM bytes GROUP BY ALL ORDER BY size DESC LIMIT 10;

CREATE OR REPLACE TEMP VIEW ranges    AS FROM 'ranges.parquet';
CREATE OR REPLACE TEMP VIEW stacks    AS FROM 'stacks.parquet';
CREATE OR REPLACE TEMP VIEW strings   AS FROM 'strings.parquet';
CREATE OR REPLACE TEMP VIEW functions AS FROM 'functions.parquet';
CREATE OR REPLACE TEMP VIEW aliases   AS FROM 'aliases.parquet';
CREATE OR REPLACE TEMP VIEW units     AS FROM 'units.parquet';
CREATE OR REPLACE TEMP VIEW sections  AS FROM 'sections.parquet';
CREATE OR REPLACE TEMP VIEW modules   AS FROM 'modules.parquet';
CREATE OR REPLACE TEMP VIEW labels    AS FROM 'labels.parquet';
CREATE OR REPLACE TEMP VIEW summary   AS FROM 'summary.parquet';
CREATE OR REPLACE TEMP VIEW regions   AS FROM 'regions.parquet';
CREATE OR REPLACE TEMP VIEW sources   AS FROM 'sources.parquet';
CREATE OR REPLACE TEMP VIEW roots     AS FROM 'roots.parquet';
CREATE OR REPLACE TEMP VIEW "references" AS FROM 'references.parquet';

-- The union adds the optional columns to a profile that has no reference graph.
CREATE OR REPLACE TEMP VIEW symbols AS FROM 'symbols.parquet' UNION ALL BY NAME
SELECT NULL::VARCHAR AS reach, NULL::INTEGER AS kept_by, NULL::BIGINT AS retained_bytes WHERE false;

-- The functions, with text in place of string ids.
CREATE OR REPLACE TEMP VIEW named_functions AS
SELECT f.id, n.value AS name, s.value AS scope, k.value AS package, p.value AS file,
       f.kind, f.self_bytes, f.total_bytes
FROM functions f
JOIN strings n ON n.id = f.name_id
LEFT JOIN strings s ON s.id = f.scope_id
LEFT JOIN strings k ON k.id = f.package_id
LEFT JOIN strings p ON p.id = f.path_id;

-- The symbols, with their names and addresses.
CREATE OR REPLACE TEMP VIEW named_symbols AS
SELECT y.id, m.name AS module, s.name AS section,
       m.base_address::HUGEINT + s.address + y.start AS address, y.size,
       f.name, f.scope, f.package, f.file, f.kind, l.value AS linkage_name, y.duplicate_of,
       y.retained_bytes, y.kept_by, y.reach
FROM symbols y
JOIN sections s ON s.id = y.section_id
JOIN modules m ON m.id = s.module_id
JOIN named_functions f ON f.id = y.function_id
LEFT JOIN strings l ON l.id = y.linkage_name_id;

-- One row a range, with all its names. sum(size) is the size of the file.
-- symbol, scope, package and symbol_file are of the outermost function;
-- function, file and line are of the innermost.
CREATE OR REPLACE TEMP VIEW bytes AS
SELECT m.name AS module, s.segment, s.name AS section, s.kind AS section_kind,
       CASE WHEN r.size > 0 THEN s.file_offset + r.start END AS file_offset,
       m.base_address::HUGEINT + s.address + r.start AS address,
       r.size, r.zerofill,
       CASE WHEN s.address IS NULL THEN 0 ELSE r.size + r.zerofill END AS vm_size,
       r.kind, r.evidence,
       coalesce(u.source, u.archive || '(' || u.object || ')', u.object, u.archive) AS unit, u.archive,
       o.name AS symbol, o.scope, o.package, o.file AS symbol_file,
       i.name AS function, p.value AS file, r.line, k.depth, r.stack_id, r.symbol_id
FROM ranges r
JOIN sections s ON s.id = r.section_id
JOIN modules m ON m.id = s.module_id
LEFT JOIN units u ON u.id = r.unit_id
LEFT JOIN symbols y ON y.id = r.symbol_id
LEFT JOIN named_functions o ON o.id = y.function_id
LEFT JOIN stacks k ON k.id = r.stack_id
LEFT JOIN named_functions i ON i.id = k.function_id
LEFT JOIN strings p ON p.id = r.path_id;

-- One row for each frame of each stack. Depth 0 is the outermost.
CREATE OR REPLACE TEMP VIEW frames AS
WITH RECURSIVE chain(stack_id, frame_id) AS (
    SELECT id, id FROM stacks
    UNION ALL
    SELECT c.stack_id, k.parent_id FROM chain c JOIN stacks k ON k.id = c.frame_id
    WHERE k.parent_id IS NOT NULL
)
SELECT c.stack_id, k.depth, k.function_id, f.name AS function, p.value AS call_file, k.call_line
FROM chain c
JOIN stacks k ON k.id = c.frame_id
JOIN named_functions f ON f.id = k.function_id
LEFT JOIN strings p ON p.id = k.call_path_id;
