// Package flat writes a view as one flat table, in CSV, Arrow or Parquet.
package flat

import (
	"iter"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/view"
)

// A fullRecord is one row of the table, with all columns. Empty text, line 0 and nil are written as null.
type fullRecord struct {
	nameColumns
	KeptBy string `parquet:"kept_by,dict,optional"`
	numberColumns
	RetainedBytes *int64 `parquet:"retained_bytes,optional"`
}

// A record is a row without the columns that only a dominator tree has.
type record struct {
	nameColumns
	numberColumns
}

type nameColumns struct {
	Module   string `parquet:"module,dict,optional"`
	Section  string `parquet:"section,dict,optional"`
	Kind     string `parquet:"kind,dict,optional"`
	Category string `parquet:"category,dict,optional"`
	Unit     string `parquet:"unit,dict,optional"`
	Package  string `parquet:"package,dict,optional"`
	Scope    string `parquet:"scope,dict,optional"`
	Symbol   string `parquet:"symbol,dict,optional"`
	Function string `parquet:"function,dict,optional"`
	File     string `parquet:"file,dict,optional"`
}

type numberColumns struct {
	Line       int32   `parquet:"line,optional"`
	Address    *uint64 `parquet:"address,optional"`
	FileOffset *int64  `parquet:"file_offset,optional"`
	Size       int64   `parquet:"size"`
}

var textColumns = [...]string{"module", "section", "kind", "category", "unit", "package", "scope", "symbol", "function", "file", "kept_by"}

// A layout says which columns the table has.
type layout struct {
	dominators bool // whether it has kept_by and retained_bytes
}

var layouts = []layout{{dominators: false}, {dominators: true}}

func layoutOf(v *view.View) layout { return layout{dominators: v.GroupBy == tree.ByDominator} }

// textColumns returns the names of the layout's text columns, which are the first of [textColumns].
func (l layout) textColumns() []string {
	if l.dominators {
		return textColumns[:]
	}
	return textColumns[:len(textColumns)-1]
}

// texts returns the values of the [textColumns].
func (r *fullRecord) texts() [len(textColumns)]string {
	return [...]string{r.Module, r.Section, r.Kind, r.Category, r.Unit, r.Package, r.Scope, r.Symbol, r.Function, r.File, r.KeptBy}
}

// records yields a record for each row of a view.
func records(v *view.View) iter.Seq[fullRecord] {
	return func(yield func(fullRecord) bool) {
		var calls []view.Call
		for row := range v.Rows() {
			var container int32
			container, calls = v.Calls(calls, row)
			r := fullRecord{nameColumns: nameColumns{Category: v.CategoryName(row)}, numberColumns: numberColumns{Size: row.Size}}
			r.setSection(v.Tree, container)
			if v.Tree.Kind[container] == tree.KindModule && !row.Folded && v.GroupBy != tree.ByDominator {
				section, _ := v.Section(row) // a plain file has no node for it
				r.Section = section.Name
			}
			if len(calls) > 0 {
				r.setFunction(v, calls)
			} else {
				r.setNoFunction(v, row)
			}
			if v.GroupBy == tree.ByDominator {
				r.setRetention(v, row, container)
			}
			if row.Detail.HasAddresses() {
				r.setRange(v, row)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// setSection sets the module and the section that node n is in.
func (r *fullRecord) setSection(t *tree.Tree, n int32) {
	for ; n != tree.Root; n = t.Parent[n] {
		switch t.Kind[n] {
		case tree.KindModule:
			r.Module = t.Name(n)
		case tree.KindSection:
			r.Section = t.Name(n)
		}
	}
}

func (r *fullRecord) setFunction(v *view.View, calls []view.Call) {
	outer, inner := calls[0], calls[len(calls)-1]
	p, function := v.Tree.ProfileOf(outer.Node), v.Tree.Ref[outer.Node]
	r.Package = p.Text(p.Functions.PackageID[function])
	r.Scope = p.Text(p.Functions.ScopeID[function])
	r.Function, r.File, r.Line = v.Label(inner.Node), v.File(inner), inner.Line
	if !v.PlacesInlined() {
		r.Symbol = v.Label(outer.Node)
	}
}

// setNoFunction names bytes that have no function, or whose function was folded.
func (r *fullRecord) setNoFunction(v *view.View, row view.Row) {
	if row.Folded {
		r.Function = group.Other
	} else {
		r.Function = group.Ownerless(v.ProfileOf(row), int(row.Range))
	}
	r.Symbol = r.Function
	if v.GroupBy == tree.ByScope || v.GroupBy == tree.ByDependency {
		r.Scope = v.Branch(row.Node)
	} else if row.Folded || !row.Detail.HasAddresses() {
		r.File = v.Branch(row.Node)
	}
}

// setRetention sets the columns that a dominator tree gives, and the section, for which that tree has no node.
func (r *fullRecord) setRetention(v *view.View, row view.Row, container int32) {
	t := v.Tree
	section, _ := v.Section(row)
	r.Section = section.Name
	if t.Kind[container] == tree.KindFunction || t.Kind[container] == tree.KindGroup {
		r.KeptBy = v.Label(container)
	}
	if t.Kind[row.Node] != tree.KindFunction || row.Folded {
		return
	}
	retained := t.Total[row.Node]
	if t.Base != nil {
		retained -= t.Base.Total[row.Node]
	}
	r.RetainedBytes = &retained
}

// setRange sets the columns that only a contiguous run of bytes has.
func (r *fullRecord) setRange(v *view.View, row view.Row) {
	p := v.Profile
	r.Kind = p.Ranges.Kind[row.Range].String()
	if id := p.Ranges.UnitID[row.Range]; id != format.None {
		unit := p.Units[id]
		unit.Source = v.LocalPath(unit.Source)
		r.Unit = group.UnitName(&unit)
	}
	if symbol := p.Ranges.SymbolID[row.Range]; symbol != format.None && v.PlacesInlined() {
		r.Symbol = p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]])
	}
	if address, ok := v.Address(row); ok {
		r.Address = &address
	}
	if section, start := v.Section(row); start < section.Size {
		r.FileOffset = new(section.FileOffset + start)
	}
}
