package diff

import (
	"strconv"
	"sync"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/memory"
)

// buildKeys is what the rows of one build are paired by. Keys are in terms of the newest build.
type buildKeys struct {
	rows []string
	file func(path string) string
}

// keysOf returns the keys of build b. assigned has those of the names that are not paired by their own text.
func keysOf(by group.Dimension, builds []Build, b int, assigned map[string]string) buildKeys {
	rows := builds[b].Rows
	keys := buildKeys{rows: memory.Zeros[string](len(rows)), file: fileKey(by, builds, b)}
	keyOf := rowKey(by, keys.file)
	longest := 0 // most names of functions are longer than all that are assigned, and need not be hashed
	for name := range assigned {
		longest = max(longest, len(name))
	}
	for i := range rows {
		name := rows[i].Name
		switch {
		case len(name) <= longest && assigned[name] != "":
			keys.rows[i] = assigned[name]
		case rows[i].Remainder():
			keys.rows[i] = name
		default:
			keys.rows[i] = keyOf(&rows[i])
		}
	}
	return keys
}

func rowKey(by group.Dimension, fileKey func(string) string) func(*group.Row) string {
	switch kind := by.Traits().Rows; kind {
	case group.LineRows:
		var digits []byte // reused, as there may be millions of lines
		return func(r *group.Row) string {
			digits = strconv.AppendInt(digits[:0], int64(r.Line), 10)
			return fileKey(r.Path) + ":" + string(digits)
		}
	case group.FileRows, group.FolderRows:
		return func(r *group.Row) string { return fileKey(r.Name) }
	default:
		return func(r *group.Row) string { return textKey(kind, r.Name) }
	}
}

// fileKey returns a function that gives the key of a path of build b. It is safe for concurrent use.
func fileKey(by group.Dimension, builds []Build, b int) func(string) string {
	keyOf := PathKey
	if newest := len(builds) - 1; b != newest {
		keyOf = MatchPaths(builds[b].files(by), builds[newest].files(by)).OldKey
	}
	var cache sync.Map
	return func(path string) string {
		key, ok := cache.Load(path)
		if !ok {
			key, _ = cache.LoadOrStore(path, keyOf(path))
		}
		return key.(string)
	}
}

func (b *Build) files(by group.Dimension) []string {
	if by.Traits().Rows == group.FolderRows {
		return b.Files
	}
	return by.Paths(b.Rows)
}
