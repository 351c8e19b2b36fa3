package group

import (
	"testing"

	"github.com/binsize/binsize/format"
)

func TestFeatureOf(t *testing.T) {
	const code, object, literal = format.FunctionCode, format.FunctionObject, format.FunctionString
	for _, c := range []struct {
		name, pkg string
		kind      format.FunctionKind
		want      int32
	}{
		{"_GLOBAL__sub_I_main.cpp", "", code, keyInitializers},
		{"`dynamic initializer for 'table''", "", code, keyInitializers},
		{"net/http.init.0", "net/http", code, keyInitializers},
		{"net/http.(*Server).init", "net/http", code, keyOther},
		{"vtable for geo::Shape", "geo", object, keyVTables},
		{"const geo::Shape::`vftable'", "geo", object, keyVTables},
		{"typeinfo name for geo::Shape", "geo", object, keyTypeInfo},
		{"area(int)::__PRETTY_FUNCTION__", "", object, keyFunctionNames},
		{`"int main(int, char**)"`, "", literal, keyFunctionNames},
		{`"Status geo::Shape::area() const"`, "", literal, keyFunctionNames},
		{`"T& geo::Box<T>::operator*() cons…[with T = long int]"#1a2b3c4d`, "", literal, keyFunctionNames},
		{`"cannot create std::vector larger than max_size()"`, "", literal, keyOther},
		{`"std::min(a, b) == size()"`, "", literal, keyOther},
		{`"too long (see the manual)"`, "", literal, keyOther},
		{`"src/main.rs"`, "", literal, keyPanicStrings},
		{`"assertion failed: idx < len"`, "", literal, keyPanicStrings},
		{`"attempt to connect failed"`, "", literal, keyOther},
		{`"`, "", literal, keyOther},
	} {
		if got := featureOf(c.name, c.pkg, c.kind); got != c.want {
			t.Errorf("%s has the key %d, want %d", c.name, got, c.want)
		}
	}
}
