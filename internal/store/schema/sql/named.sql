-- The functions, with text in place of ids. generic is set for those that have a symbol,
-- unless the profile is from a release that stored no generics.
{{.Define "named_functions"}}
SELECT {{.Keys "f"}}f.id, n.value AS name, s.value AS scope, k.value AS package, p.value AS file,
       f.kind, f.self_bytes, f.total_bytes,
       CASE WHEN EXISTS (FROM {{.Of "symbols"}} y WHERE {{.Same "y" "f"}}y.function_id = f.id)
             AND EXISTS (FROM {{.Of "summary"}} t WHERE {{.Same "t" "f"}}t.dimension = 'dependency')
            THEN coalesce(g.value, n.value) END AS generic
FROM {{.Of "functions"}} f
JOIN {{.Of "strings"}} n ON {{.Same "n" "f"}}n.id = f.name_id
LEFT JOIN {{.Of "strings"}} s ON {{.Same "s" "f"}}s.id = f.scope_id
LEFT JOIN {{.Of "strings"}} k ON {{.Same "k" "f"}}k.id = f.package_id
LEFT JOIN {{.Of "strings"}} p ON {{.Same "p" "f"}}p.id = f.path_id
LEFT JOIN {{.Of "generics"}} g ON {{.Same "g" "f"}}g.id = f.generic_id;

-- The symbols, with their names and addresses.
{{.Define "named_symbols"}}
SELECT {{.Keys "y"}}y.id, m.name AS module, s.name AS section,
       m.base_address::HUGEINT + s.address + y.start AS address, y.size,
       f.name, f.scope, f.package, f.file, f.kind, l.value AS linkage_name, y.duplicate_of,
       y.retained_bytes, y.kept_by, y.reach, f.generic, d.name || coalesce(' ' || d.version, '') AS dependency
FROM {{.Of "symbols"}} y
JOIN {{.Of "sections"}} s ON {{.Same "s" "y"}}s.id = y.section_id
JOIN {{.Of "modules"}} m ON {{.Same "m" "y"}}m.id = s.module_id
JOIN {{.Of "named_functions"}} f ON {{.Same "f" "y"}}f.id = y.function_id
LEFT JOIN {{.Of "strings"}} l ON {{.Same "l" "y"}}l.id = y.linkage_name_id
LEFT JOIN {{.Of "dependencies"}} d ON {{.Same "d" "y"}}d.id = y.dependency_id;

-- One row a range, with all its names. sum(size) is the size of the file.
-- symbol, scope, package, symbol_file, generic and dependency are of the outermost
-- function; function, function_file, file and line are of the innermost.
{{.Define "bytes"}}
SELECT {{.Keys "r"}}m.name AS module, s.segment, s.name AS section, s.kind AS section_kind,
       CASE WHEN r.size > 0 THEN s.file_offset + r.start END AS file_offset,
       m.base_address::HUGEINT + s.address + r.start AS address,
       r.size, r.zerofill,
       CASE WHEN s.address IS NULL THEN 0 ELSE r.size + r.zerofill END AS vm_size,
       r.kind, r.evidence,
       coalesce(u.source, u.archive || '(' || u.object || ')', u.object, u.archive) AS unit, u.archive,
       o.name AS symbol, o.scope, o.package, o.file AS symbol_file,
       i.name AS function, p.value AS file, r.line, k.depth, r.stack_id, r.symbol_id,
       CASE WHEN s.kind <> 'debug' THEN o.generic END AS generic,
       CASE WHEN s.kind <> 'debug' THEN d.name || coalesce(' ' || d.version, '') END AS dependency,
       i.file AS function_file, m.format AS module_format
FROM {{.Of "ranges"}} r
JOIN {{.Of "sections"}} s ON {{.Same "s" "r"}}s.id = r.section_id
JOIN {{.Of "modules"}} m ON {{.Same "m" "r"}}m.id = s.module_id
LEFT JOIN {{.Of "units"}} u ON {{.Same "u" "r"}}u.id = r.unit_id
LEFT JOIN {{.Of "symbols"}} y ON {{.Same "y" "r"}}y.id = r.symbol_id
LEFT JOIN {{.Of "named_functions"}} o ON {{.Same "o" "r"}}o.id = y.function_id
LEFT JOIN {{.Of "stacks"}} k ON {{.Same "k" "r"}}k.id = r.stack_id
LEFT JOIN {{.Of "named_functions"}} i ON {{.Same "i" "r"}}i.id = k.function_id
LEFT JOIN {{.Of "strings"}} p ON {{.Same "p" "r"}}p.id = r.path_id
LEFT JOIN {{.Of "dependencies"}} d ON {{.Same "d" "r"}}d.id = coalesce(y.dependency_id, CASE WHEN r.kind = 'content' THEN u.dependency_id END);
