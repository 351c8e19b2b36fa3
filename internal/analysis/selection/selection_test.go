package selection

import (
	"errors"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

// Each part of the profile has a size that is a power of two, so a total says which were taken.
const (
	focus    = 1 << iota // mozilla::dom, in dom/
	mixed                // Mix, inlined into Focus
	count                // no scope, in dom/
	reflow               // mozilla::dom, in layout/; also called Relayout
	forget               // RefPtr<mozilla::dom::Element>
	random               // random/
	domain               // domain::
	less                 // operator<
	shift                // operator<<
	lambda               // within Focus
	hidden               // in an anonymous namespace
	rust                 // <T as Trait>::f
	golang               // a method with a pointer receiver
	literal              // a string that looks like a name
	unwind               // Focus's unwind entry
	debug                // the debug info of Element.cpp
	otherDom             // in another module

	dom = focus | mixed | count | reflow | less | shift | lambda | unwind | debug
)

func gecko() *format.Profile {
	var b profiletest.Builder
	at := func(name, path string) profiletest.Frame {
		return profiletest.Frame{Name: name, Path: "/home/dom/gecko/" + path, Line: 1}
	}
	b.Module(format.Module{Name: "libxul.so"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true, Permissions: "r-x"})
	focused := at("mozilla::dom::Element::Focus(int)", "dom/base/Element.cpp")
	b.Bytes(focus, focused)
	b.Bytes(mixed, focused, at("mozilla::Mix(int)", "xpcom/Hash.h"))
	b.Bytes(count, at("NS_CountNodes", "dom/base/Node.cpp"))
	b.Bytes(reflow, at("mozilla::dom::Element::Reflow()", "layout/Frame.cpp"))
	b.Alias("nsFrame::Relayout()")
	b.Bytes(forget, at("RefPtr<mozilla::dom::Element>::Forget(mozilla::dom::Node*)", "xpcom/RefPtr.h"))
	b.Bytes(random, at("freedom()", "random/dom_like.cpp"))
	b.Bytes(domain, at("domain::Labels()", "domain/Domain.cpp"))
	b.Bytes(less, at("mozilla::dom::Node::operator<(int)", "a.cpp"))
	b.Bytes(shift, at("mozilla::dom::Node::operator<<(int)", "a.cpp"))
	b.Bytes(lambda, at("mozilla::dom::Element::Focus(int)::{lambda(std::string)#1}::operator()(std::string) const", "a.cpp"))
	b.Bytes(hidden, at("(anonymous namespace)::Cache::Get()", "a.cpp"))
	b.Bytes(rust, at("<style::Rule as core::fmt::Debug>::fmt", "servo/lib.rs"))
	b.Bytes(golang, at("net/http.(*Server).Serve", "server.go"))
	b.Bytes(literal, profiletest.Frame{Name: `"x::dom::y"`, Kind: format.FunctionString})
	b.Section(format.Section{Name: ".eh_frame", Kind: format.SectionUnwind, Loaded: true, Address: 1 << 20, Permissions: "r--"})
	b.Metadata(unwind, focused)
	b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
	b.Unit(format.Unit{Source: focused.Path})
	b.UnitBytes(debug)
	b.Module(format.Module{Name: "python3.13"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Unit(format.Unit{Object: "dom.o"})
	b.Bytes(otherDom, at("dom::parse()", "b.cpp"))
	return b.Profile()
}

func total(t *testing.T, p *format.Profile, o Options) int64 {
	t.Helper()
	s, err := Apply(p, o)
	if err != nil {
		t.Errorf("%+v: %v", o, err)
		return 0
	}
	return s.Total
}

func TestSelectors(t *testing.T) {
	p := gecko()
	for selector, want := range map[string]int64{
		"libxul::dom":                       dom,
		"XUL::dom":                          dom,
		"xul.dll::dom":                      dom,
		"dom":                               dom | otherDom,
		"python3":                           otherDom,
		"python3.13::dom":                   otherDom,
		"libxul::dir:dom/base":              focus | mixed | count | unwind | debug,
		`dir:dom\base\`:                     focus | mixed | count | unwind | debug,
		"dom::base::Node":                   count,
		"base/Node.cpp":                     count,
		"dir:/home/dom/gecko/layout":        reflow,
		"libxul::scope:dom":                 dom &^ count &^ debug,
		"mozilla::dom::Element::Focus":      focus | mixed | lambda | unwind,
		"mozilla::dom::Element::Focus(int)": focus | mixed | unwind,
		"Element::Focus(int)":               focus | mixed | lambda | unwind,
		"fn:Element::Focus":                 focus | mixed | unwind,
		"fn:Focus(int)":                     focus | mixed | unwind,
		"RefPtr":                            forget,
		"RefPtr<mozilla::dom::Element>":     forget,
		"fn:operator<":                      less,
		"Node::operator<<":                  shift,
		"(anonymous namespace)::Cache":      hidden,
		"style::Rule":                       rust,
		"net/http":                          golang,
		"scope:Server":                      golang,
		"http.(*Server).Serve":              golang,
		"nsFrame::Relayout":                 reflow,
		"section:.eh_frame":                 unwind,
		"libxul::.eh_frame":                 unwind,
		"libxul::section:text::dom":         dom &^ unwind &^ debug,
		"dir:layout::scope:mozilla::dom":    reflow,
		"libxul::dom::section:.debug_info":  debug,
	} {
		if got := total(t, p, Options{Subtrees: []string{selector}}); got != want {
			t.Errorf("%s takes %017b, want %017b", selector, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	p := gecko()
	for _, test := range []struct {
		Options
		want int64
	}{
		{Options{}, otherDom<<1 - 1},
		{Options{Subtrees: []string{"domain", "random", "Labels"}}, domain | random},
		{Options{Subtrees: []string{"libxul::dom"}, Inlined: true}, dom &^ mixed},
		{Options{Subtrees: []string{"xpcom"}, Inlined: true}, mixed | forget},
		{Options{Subtrees: []string{"libxul::dom"}, Domain: format.DomainVM}, dom &^ debug},
		{Options{Include: []string{`Hash\.h$`, "^freedom"}}, mixed | random},
		{Options{Include: []string{"Relayout"}}, reflow},
		{Options{Include: []string{`Element\.cpp`}, Exclude: []string{"Mix"}}, focus | unwind | debug},
	} {
		if got := total(t, p, test.Options); got != test.want {
			t.Errorf("%+v takes %017b, want %017b", test.Options, got, test.want)
		}
	}
	if p.Ranges.Size[0] != focus || p.Ranges.Size[1] != mixed {
		t.Error("selecting changed the profile")
	}
}

func TestMatchSaysWhatItTook(t *testing.T) {
	s, err := Apply(gecko(), Options{Subtrees: []string{"libxul::section:.text::dom"}})
	const want = "libxul::section:.text::dom matches 911 B in 6 symbols: scope:mozilla::dom, dir:dom"
	if err != nil || s.Matches[0].String() != want {
		t.Errorf("got %v, %v; want %s", s.Matches, err, want)
	}
}

func TestNoMatchSaysWhatToTry(t *testing.T) {
	p := gecko()
	for selector, hint := range map[string]string{
		"libxul::dmo":              "names are libxul::dom,",
		"libxl::dom":               "names are libxul::dom,",
		"scope:element":            "names are scope:Element,",
		"dir:dom/bsae":             "names are dir:dom/base,",
		"section:.txt::dom":        "names are section:.text::dom,",
		"mozilla::Element":         "nearest names",
		"core::fmt":                "nearest names",
		"scope:NS_CountNodes":      "nearest names",
		"Mix":                      "only ever inlined",
		"path:Element.cpp":         "no prefix path:",
		"file:dom/base/Elemnt.cpp": "names are file:dom/base/Element.cpp,",
		"python3::dir:layout":      "another module",
		"dir:random::fn:Focus":     "each part matches",
	} {
		s, err := Apply(p, Options{Subtrees: []string{selector}})
		if _, ok := errors.AsType[*NoMatchError](err); !ok || !strings.Contains(err.Error(), hint) || s.Total != 0 {
			t.Errorf("%s: got %v, want %q", selector, err, hint)
		}
	}
	for _, o := range []Options{{Subtrees: []string{""}}, {Subtrees: []string{"a::"}}, {Subtrees: []string{"a::dir:"}}, {Include: []string{"f("}}, {Exclude: []string{"*"}}} {
		if err := o.Check(); err == nil || !strings.Contains(err.Error(), "try") {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"libxul::dom", "section:.text::fn:operator<", "<T as U>::f", `dir:C:\a`, " a :: b", "."} {
		f.Add(seed)
	}
	p := gecko()
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := Apply(p, Options{Subtrees: []string{text}}); err == nil && s.Total != s.Matches[0].Bytes {
			t.Errorf("took %d bytes, and says %d", s.Total, s.Matches[0].Bytes)
		}
	})
}
