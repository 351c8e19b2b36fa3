-- A table that every profile has.
CREATE OR REPLACE TEMP MACRO required_table(profile, name) AS TABLE
FROM read_parquet(profile || '/' || name || '.parquet', hive_partitioning = false);

-- A table that older profiles lack. DuckDB fails if a pattern matches no file, so this filters them all.
CREATE OR REPLACE TEMP MACRO optional_table(profile, name) AS TABLE
FROM read_parquet(profile || '/*.parquet', hive_partitioning = false, union_by_name = true, filename = true)
WHERE parse_filename(filename) = name || '.parquet';

-- A macro for each table. The unions add the columns that a profile may lack.
{{range tables -}}
CREATE OR REPLACE TEMP MACRO {{.Name}}_of(profile) AS TABLE
{{if .Optional}}SELECT {{castColumns .}}
FROM (FROM optional_table(profile, '{{.Name}}') UNION ALL BY NAME SELECT {{nullColumns .}} WHERE false);
{{else}}FROM required_table(profile, '{{.Name}}'){{with optionalColumns .}}
UNION ALL BY NAME SELECT {{.}} WHERE false{{end}};
{{end}}
{{end -}}

{{template "named.sql" profileMacros}}
-- One row for each frame of each stack. Depth 0 is the outermost.
CREATE OR REPLACE TEMP MACRO frames_of(profile) AS TABLE
WITH RECURSIVE chain(stack_id, frame_id) AS (
    SELECT id, id FROM stacks_of(profile)
    UNION ALL
    SELECT c.stack_id, k.parent_id FROM chain c JOIN stacks_of(profile) k ON k.id = c.frame_id
    WHERE k.parent_id IS NOT NULL
)
SELECT c.stack_id, k.depth, k.function_id, f.name AS function, p.value AS call_file, k.call_line
FROM chain c
JOIN stacks_of(profile) k ON k.id = c.frame_id
JOIN named_functions_of(profile) f ON f.id = k.function_id
LEFT JOIN strings_of(profile) p ON p.id = k.call_path_id;

-- The bytes in the file by a dimension, as binsize-query top gives them. file is set by symbol and function.
CREATE OR REPLACE TEMP MACRO top_of(profile, by_dimension) AS TABLE
WITH of_modules AS (
    SELECT name || CASE WHEN count(*) OVER (PARTITION BY name) > 1 THEN coalesce(' (' || arch || ')', '') ELSE '' END AS name,
           NULL AS file, file_size AS size
    FROM modules_of(profile) WHERE by_dimension = 'module'
), of_ranges AS (
    SELECT CASE WHEN section_kind = 'debug' THEN '[debug info]'
                WHEN symbol IS NULL AND kind <> 'content' THEN '[' || kind || ']'
                WHEN symbol IS NULL AND module_format = 'file' THEN '[plain files]'
                WHEN symbol IS NULL THEN '[unowned]'
                WHEN by_dimension = 'symbol' THEN symbol
                WHEN by_dimension = 'function' THEN function
                ELSE coalesce(generic, error('This profile has no generics. Extract the binary again.')) END AS name,
           CASE WHEN section_kind = 'debug' THEN NULL
                WHEN by_dimension = 'symbol' THEN symbol_file
                WHEN by_dimension = 'function' THEN function_file END AS file,
           size
    FROM bytes_of(profile) WHERE by_dimension IN ('symbol', 'function', 'generic')
), of_summary AS (
    SELECT name, NULL AS file, file_bytes AS size FROM summary_of(profile) WHERE dimension = by_dimension
), found AS (
    SELECT name, file, sum(size)::BIGINT AS bytes FROM (FROM of_modules UNION ALL FROM of_ranges UNION ALL FROM of_summary)
    GROUP BY ALL HAVING bytes > 0
)
FROM found
UNION ALL
SELECT error('This profile has no dimension called ' || by_dimension || '.'), NULL, NULL WHERE NOT EXISTS (FROM found)
ORDER BY bytes DESC, name, file;

-- A name without what a compiler changes from build to build: clone suffixes, hashes and serial numbers.
CREATE OR REPLACE TEMP MACRO stable_name(name) AS
CASE WHEN regexp_matches(name, '^(L|u|U|u8)?"') THEN name ELSE
    name.split_part(' [clone .', 1)
        .regexp_replace('\.(__uniq|llvm|lto_priv)\.[\w.]*$', '')
        .regexp_replace('^([\w$]+)(\.(\d+|cold|localalias|__part|argprom|argelim|(part|isra|constprop|clone|specialized|lto|simdclone)\.\d+))+$', '\1')
        .regexp_replace('\(lambda at [^)]*\)', '(lambda)', 'g')
        .regexp_replace('::h[0-9a-f]{16}|\[[0-9a-f]{14,}\]|A0x[0-9a-f]+', '', 'g')
        .regexp_replace('/v\d+([/.])', '\1', 'g')
        .regexp_replace({{serialPattern}}, '\1', 'g')
END;

-- What changed between two profiles, by a dimension of top_of. Rows are paired by name, as in
-- binsize-query diff. Unlike that, this does not look for what was renamed or has no name.
CREATE OR REPLACE TEMP MACRO diff_of(old_profile, new_profile, by_dimension) AS TABLE
WITH sides AS (
    SELECT name, bytes AS old, 0 AS new FROM top_of(old_profile, by_dimension)
    UNION ALL
    SELECT name, 0, bytes FROM top_of(new_profile, by_dimension)
    UNION ALL
    SELECT error('Only one of these profiles has inlined calls. Compare them by symbol, or store both with --detail symbols.'), 0, 0
    WHERE by_dimension = 'function'
      AND EXISTS (FROM modules_of(old_profile) WHERE detail = 'symbols') <> EXISTS (FROM modules_of(new_profile) WHERE detail = 'symbols')
), paired AS (
    SELECT arg_max(name, (new, old)) AS name, sum(old)::BIGINT AS old, sum(new)::BIGINT AS new FROM sides
    GROUP BY CASE WHEN by_dimension = 'dependency' THEN regexp_replace(sides.name, ' v?\d\S*$', '')
                  WHEN by_dimension IN ('module', 'section', 'unit', 'file') THEN sides.name
                  ELSE stable_name(sides.name) END
)
SELECT name, old, new, new - old AS delta FROM paired WHERE old <> new ORDER BY abs(delta) DESC, name;
