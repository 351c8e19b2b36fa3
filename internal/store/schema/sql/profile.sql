-- DuckDB macros for any profile, and views of this one. From any folder, run:
--
--     duckdb -init app.binsize/views.sql
--     FROM top_of('app.binsize', 'symbol') LIMIT 10;
--
-- From inside a profile's folder, the view bytes is short for bytes_of('.'), and so on.

{{template "macros.sql"}}
-- DuckDB checks a view when it is defined, so outside a profile each is defined as an error.
SET VARIABLE in_profile = (SELECT count(*) > 0 FROM glob('ranges.parquet'));
CREATE OR REPLACE TEMP MACRO of_this_folder(name) AS TABLE
FROM query(CASE WHEN getvariable('in_profile') THEN 'FROM ' || name || '_of(''.'')'
                ELSE 'SELECT error(''This folder is no profile. Use ' || name || '_of(PATH).'')' END);

{{range viewNames -}}
CREATE OR REPLACE TEMP VIEW "{{.}}" AS FROM of_this_folder('{{.}}');
{{end -}}
