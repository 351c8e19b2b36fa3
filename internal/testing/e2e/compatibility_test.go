package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// runLine runs a command line in this process, and returns its standard output and exit code.
func runLine(t *testing.T, line string) (string, int) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	words := strings.Fields(line)
	code := cli.Report(words[0], commands[words[0]](words[1:], strings.NewReader(""), &stdout, &stderr), &stderr)
	if code == 1 || code == 2 {
		t.Fatalf("%s: %s", line, &stderr)
	}
	return stdout.String(), code
}

// An answer is what a command line gave for the profiles of format version 1.
type answer struct {
	Command string `json:"command"`
	Exit    int    `json:"exit"`
	JSON    any    `json:"json"`
}

// versionOne enters the folder of those profiles, and returns the answers.
func versionOne(t *testing.T) (answers []answer) {
	t.Helper()
	t.Chdir(testenv.Fixture(t, "v1"))
	if err := json.Unmarshal(testenv.ReadFixture(t, "v1/answers.json"), &answers); err != nil || len(answers) == 0 {
		t.Fatalf("answers.json has %d answers: %v", len(answers), err)
	}
	return answers
}

func askJSON(t *testing.T, line string) (value any, code int) {
	t.Helper()
	out, code := runLine(t, line+" --format json")
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return value, code
}

// TestVersionOneKeepsItsAnswers has no -update: if it fails, the code is wrong.
func TestVersionOneKeepsItsAnswers(t *testing.T) {
	for _, want := range versionOne(t) {
		got, code := askJSON(t, want.Command)
		if code != want.Exit {
			t.Errorf("%s: the exit code is %d, want %d", want.Command, code, want.Exit)
		}
		if difference := differs(got, want.JSON, ""); difference != "" {
			t.Errorf("%s: %s", want.Command, difference)
		}
	}
}

// differs describes the first part of want that got lacks. Objects may have gained keys.
func differs(got, want any, at string) string {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if value, ok := object[key]; !ok {
				return at + "." + key + " is missing"
			} else if difference := differs(value, want[key], at+"."+key); difference != "" {
				return difference
			}
		}
		return ""
	case []any:
		if list, ok := got.([]any); ok && len(list) == len(want) {
			for i := range want {
				if difference := differs(list[i], want[i], fmt.Sprintf("%s[%d]", at, i)); difference != "" {
					return difference
				}
			}
			return ""
		}
	}
	if reflect.DeepEqual(got, want) {
		return ""
	}
	return fmt.Sprintf("%s is %v, want %v", at, got, want)
}

// TestNothingIsRemoved compares the public interface with its record. -update adds lines, and never takes one away.
func TestNothingIsRemoved(t *testing.T) {
	const name = "v1/interface.txt"
	recorded := strings.FieldsFunc(string(testenv.ReadFixture(t, name)), func(r rune) bool { return r == '\n' })
	current := slices.Concat(goRecord(t), flagRecord(t), outputRecord(t))
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("removed or changed: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, current))))
	if *update {
		if err := os.WriteFile(testenv.Fixture(t, name), []byte(strings.Join(all, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range all {
		if !slices.Contains(recorded, line) {
			t.Errorf("new; to keep it for good, run go test ./internal/testing/e2e -run NothingIsRemoved -update: %s", line)
		}
	}
}

// flagRecord lists the flags that each command's help shows.
func flagRecord(t *testing.T) (lines []string) {
	t.Helper()
	t.Setenv("COLUMNS", "0")
	names := slices.Collect(maps.Keys(commands))
	overview, _ := runLine(t, "binsize-query --help")
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(overview, -1) {
		names = append(names, "binsize-query "+match[1])
	}
	for _, name := range names {
		help, _ := runLine(t, name+" --help")
		for _, match := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`).FindAllStringSubmatch(help, -1) {
			for _, flag := range slices.DeleteFunc(match[1:], func(s string) bool { return s == "" }) {
				lines = append(lines, "flag "+name+" "+flag)
			}
		}
	}
	return lines
}

// outputRecord lists the JSON keys and CSV columns of each subcommand, and the columns of the flat table.
func outputRecord(t *testing.T) (lines []string) {
	t.Helper()
	columns := func(of, line string) {
		out, _ := runLine(t, line+" --format csv -o -")
		header, _, _ := strings.Cut(out, "\n")
		for column := range strings.SplitSeq(header, ",") {
			lines = append(lines, "csv "+of+" "+column)
		}
	}
	var keys func(value any, at string)
	keys = func(value any, at string) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				keys(element, at+"[]")
			}
		case map[string]any:
			for key, element := range value {
				lines = append(lines, "json "+at+"."+key)
				if key != "labels" && !strings.HasSuffix(at, "."+key+"[]") { // the user's own keys, and further levels of a tree
					keys(element, at+"."+key)
				}
			}
		}
	}
	for _, a := range versionOne(t) {
		subcommand := strings.Fields(a.Command)[1]
		value, _ := askJSON(t, a.Command)
		keys(value, subcommand+" ")
		columns(subcommand, a.Command)
	}
	columns("binsize-convert", "binsize-convert app.binsize")
	return lines
}

// goRecord lists what the public packages export, with types.
func goRecord(t *testing.T) (lines []string) {
	t.Helper()
	for name, text := range readAll(t, "format/*.go", "reader/*.go", "writer/*.go", "convert/*.go", "extract/*.go", "query/*.go") {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		add := func(name, kind string) {
			if !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !ast.IsExported(part) }) {
				lines = append(lines, "go "+file.Name.Name+"."+name+" "+kind)
			}
		}
		for _, decl := range file.Decls {
			describeDecl(decl, add)
		}
	}
	return lines
}

func describeDecl(decl ast.Decl, add func(name, kind string)) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		name, kind := decl.Name.Name, "func"
		if decl.Recv != nil {
			receiver := types.ExprString(decl.Recv.List[0].Type)
			name, kind = strings.TrimPrefix(receiver, "*")+"."+name, "method of "+receiver+" "
		}
		add(name, kind+typeList(decl.Type.Params)+" "+typeList(decl.Type.Results))
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					add(name.Name, decl.Tok.String())
				}
			case *ast.TypeSpec:
				describeType(spec, add)
			}
		}
	}
}

func describeType(spec *ast.TypeSpec, add func(name, kind string)) {
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		add(spec.Name.Name, "type "+types.ExprString(spec.Type))
		return
	}
	add(spec.Name.Name, "type struct")
	for _, field := range fields.Fields.List {
		kind := types.ExprString(field.Type)
		if field.Names == nil {
			add(spec.Name.Name+"."+strings.TrimPrefix(kind[strings.LastIndexByte(kind, '.')+1:], "*"), "embedded "+kind)
		}
		for _, name := range field.Names {
			add(spec.Name.Name+"."+name.Name, "field "+kind)
		}
	}
}

// typeList leaves out the names of parameters, which may change.
func typeList(list *ast.FieldList) string {
	var kinds []string
	if list != nil {
		for _, field := range list.List {
			kinds = append(kinds, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
		}
	}
	return "(" + strings.Join(kinds, ", ") + ")"
}
