package convert

import (
	"cmp"
	"iter"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// A record is a row of the flat table that CSV, Arrow and Parquet share.
// Empty text, line 0 and nil are null.
type record struct {
	Module     string  `parquet:"module,dict,optional"`
	Section    string  `parquet:"section,dict,optional"`
	Kind       string  `parquet:"kind,dict,optional"`
	Category   string  `parquet:"category,dict,optional"`
	Unit       string  `parquet:"unit,dict,optional"`
	Package    string  `parquet:"package,dict,optional"`
	Scope      string  `parquet:"scope,dict,optional"`
	Symbol     string  `parquet:"symbol,dict,optional"`
	Function   string  `parquet:"function,dict,optional"`
	File       string  `parquet:"file,dict,optional"`
	Line       int32   `parquet:"line,optional"`
	Address    *uint64 `parquet:"address,optional"`
	FileOffset *int64  `parquet:"file_offset,optional"`
	Size       int64   `parquet:"size"`
}

var textColumns = [...]string{"module", "section", "kind", "category", "unit", "package", "scope", "symbol", "function", "file"}

func (r *record) texts() [len(textColumns)]string {
	return [...]string{r.Module, r.Section, r.Kind, r.Category, r.Unit, r.Package, r.Scope, r.Symbol, r.Function, r.File}
}

// records yields the flat table.
func (v *view) records() iter.Seq[record] {
	return func(yield func(record) bool) {
		var calls []call
		for r := range v.rows() {
			var holder int32
			holder, calls = v.calls(calls, r)
			out := record{Category: v.categoryName(r), Size: r.size}
			for n := holder; n != tree.Root; n = v.tree.Parent[n] {
				switch v.tree.Kind[n] {
				case tree.KindModule:
					out.Module = v.tree.Name(n)
				case tree.KindSection:
					out.Section = v.tree.Name(n)
				}
			}
			if len(calls) > 0 {
				v.describeCalls(&out, calls)
			} else {
				v.describeHolder(&out, r)
			}
			if r.detail <= byAddress {
				v.describeRange(&out, r)
			}
			if !yield(out) {
				return
			}
		}
	}
}

func (v *view) describeCalls(out *record, calls []call) {
	outer, inner := calls[0], calls[len(calls)-1]
	p, f := v.tree.ProfileOf(outer.node), v.tree.Ref[outer.node]
	out.Package, out.Scope = p.Text(p.Functions.PackageID[f]), p.Text(p.Functions.ScopeID[f])
	out.Function, out.File, out.Line = v.label(inner.node), v.file(inner), inner.line
	if !v.opts.Inlined {
		out.Symbol = v.label(outer.node)
	}
}

// describeHolder names bytes that have no function, or whose function was folded.
func (v *view) describeHolder(out *record, r row) {
	out.Function = group.Other
	if !r.folded {
		out.Function = group.Ownerless(v.sides[r.side].Profile, int(r.first))
	}
	out.Symbol = out.Function
	if v.opts.ByScope {
		out.Scope = v.branch(r.node)
	} else if r.folded || r.detail > byAddress {
		out.File = v.branch(r.node)
	}
}

// describeRange adds what only bytes that lie together have.
func (v *view) describeRange(out *record, r row) {
	p := v.profile
	out.Kind = p.Ranges.Kind[r.first].String()
	if id := p.Ranges.UnitID[r.first]; id != format.None {
		out.Unit = cmp.Or(v.mapPath(p.Units[id].Source), p.Units[id].Object, p.Units[id].Archive)
	}
	if stack := p.Ranges.StackID[r.first]; stack != format.None && v.opts.Inlined {
		out.Symbol = p.Text(p.Functions.NameID[p.Symbols.FunctionID[p.Ranges.SymbolID[r.first]]])
	}
	if address, ok := v.address(r); ok {
		out.Address = &address
	}
	if section, start := v.section(r); start < section.Size {
		out.FileOffset = new(section.FileOffset + start)
	}
}
