package convert

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestSourceText(t *testing.T) {
	const compiled, edited = "int secret;\nint main() {}\n", "// new\nint secret;\nint main() {}\n"
	const notice = "This file has changed since the build, so only its line numbers are shown.\n\n"
	for name, c := range map[string]struct {
		onDisk                 string
		checksum, moved, embed bool
		wantText, wantMessage  string
	}{
		"served":              {onDisk: compiled, checksum: true},
		"served, changed":     {onDisk: edited, checksum: true, wantText: notice, wantMessage: "changed since the build"},
		"served, unchecked":   {onDisk: edited, wantMessage: "unchecked"},
		"moved":               {onDisk: compiled, checksum: true, moved: true, wantMessage: "cannot serve"},
		"embedded":            {onDisk: compiled, checksum: true, embed: true, wantText: compiled, wantMessage: "every source file (1)"},
		"embedded, changed":   {onDisk: edited, checksum: true, moved: true, embed: true, wantText: notice, wantMessage: "changed since the build"},
		"embedded, unchecked": {onDisk: edited, moved: true, embed: true, wantText: edited, wantMessage: "unchecked"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.ToSlash(t.TempDir())
			check(t, os.WriteFile(dir+"/main.c", []byte(c.onDisk), 0o666))
			path, o := dir+"/main.c", Options{EmbedSources: c.embed}
			if c.moved {
				path, o.PathMap = "/build/main.c", []PathMapping{{"/build", dir}}
			}
			var b profiletest.Builder
			b.Module(format.Module{Name: "app"})
			b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
			b.Bytes(10, profiletest.Frame{Name: "main", Path: path, Line: 2})
			p := b.Profile()
			if c.checksum {
				p.Sources = []format.Source{format.NewSource(path, []byte(compiled))}
			}

			data, result := converted(t, p, o)
			text := ""
			if content := readFirefox(t, data).Shared.Sources.Content[0]; content != nil {
				text = *content
			}
			testenv.Equal(t, "the embedded text", text, c.wantText)
			if messages := allMessages(result); !strings.Contains(messages, c.wantMessage) || strings.Contains(messages, "unchecked") == c.checksum {
				t.Errorf("the messages are %q", messages)
			}
		})
	}
}

func allMessages(r Result) string { return strings.Join(append(r.Notes, r.Warnings...), "\n") }

func TestChangedBinaryHasNoAssemblyView(t *testing.T) {
	data := bytes.Clone(testenv.ReadFixture(t, "libxul/libxul.so"))
	binary := filepath.Join(t.TempDir(), "libxul.so")
	check(t, os.WriteFile(binary, data, 0o666))
	p := extracted(t, binary)
	p.Modules[0].Checksum = format.ModuleChecksum(data)
	symbols := func(o Options) (int, string) {
		out, result := converted(t, p, o)
		return len(readFirefox(t, out).Shared.NativeSymbols.Name), allMessages(result)
	}
	if n, messages := symbols(Options{}); n == 0 || strings.Contains(messages, "not the build") {
		t.Fatalf("the unchanged binary has %d native symbols, and the messages %q", n, messages)
	}

	// A patch leaves the size and the build ID as they were.
	for _, s := range p.Sections {
		if s.Name == ".text" {
			data[s.FileOffset] ^= 1
		}
	}
	check(t, os.WriteFile(binary, data, 0o666))
	for _, instructions := range []Instructions{InstructionsAuto, InstructionsNever} {
		if n, messages := symbols(Options{PerInstruction: instructions}); n != 0 || !strings.Contains(messages, "no assembly view") {
			t.Errorf("the patched binary has %d native symbols, and the messages %q", n, messages)
		}
	}
	_, err := Write(io.Discard, p, Options{Format: CSV, PerInstruction: InstructionsAlways})
	if _, ok := errors.AsType[*BinaryError](err); !ok {
		t.Errorf("splitting the patched binary gave %v", err)
	}
}

// A cancelWriter cancels a context on its first write.
type cancelWriter struct{ cancel func() }

func (w cancelWriter) Write(data []byte) (int, error) {
	w.cancel()
	return len(data), nil
}

func TestCancelStopsWriting(t *testing.T) {
	p := profiletest.Random(1, 5000)
	for _, f := range []Format{Firefox, CSV, Callgrind} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := WriteContext(ctx, cancelWriter{cancel}, p, Options{Format: f, MaxOutput: -1})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", f, err)
		}
	}
}
