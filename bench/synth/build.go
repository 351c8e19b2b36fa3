package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/internal/base/parallel"
)

var (
	//go:embed src/base.h
	baseHeader []byte
	//go:embed src/runtime.cpp
	runtimeSource []byte
)

// target is a way to compile and link. Commands are one a line.
type target struct {
	name, binary, debug string
	compile             string
	link                string // of the inputs that the file "objects" lists
}

const clang = "clang++ -c -std=c++17 -O2 -g -w -ffreestanding -fno-exceptions -fno-rtti -fno-stack-protector " +
	"-funwind-tables -fno-unroll-loops -fno-vectorize -ffunction-sections -Imfbt -I. "

var (
	elf = target{
		name: "elf", binary: "libxul.so", debug: "libxul.so.debug",
		compile: clang + "--target=x86_64-linux-gnu -fPIC -fvisibility=hidden -ffile-compilation-dir=/src/gecko",
		link: "ld.lld -shared --no-undefined --build-id --compress-debug-sections=zlib -o libxul.so.debug @objects\n" +
			"llvm-objcopy --strip-all libxul.so.debug libxul.so",
	}
	pe = target{
		name: "pe", binary: "xul.dll", debug: "xul.pdb",
		compile: clang + `--target=x86_64-pc-windows-msvc -gcodeview -gno-codeview-command-line -ffile-compilation-dir=C:\src\gecko`,
		link: `lld-link /dll /noentry /nodefaultlib /debug /opt:noref,noicf /Brepro /pdbaltpath:xul.pdb ` +
			`/pdbsourcepath:C:\src\obj /out:xul.dll @objects`,
	}
)

// program is the compiled units of one target.
type program struct {
	target
	dir      string // for sources and objects
	units    []*unit
	objects  [][]byte // beside units
	unitSize float64  // how much a copy of one adds to the binary, on average
}

func compile(t target, distinct int, dir string) (*program, error) {
	p := &program{target: t, dir: dir, units: make([]*unit, distinct), objects: make([][]byte, distinct)}
	err := errors.Join(p.write("mfbt/base.h", baseHeader), p.write("mfbt/runtime.cpp", runtimeSource))
	if err = cmp.Or(err, execute(dir, t.compile+" mfbt/runtime.cpp -o runtime.o")); err != nil {
		return nil, err
	}
	errs := make([]error, distinct)
	parallel.For(distinct, func(i int) {
		p.units[i] = newUnit(i)
		p.objects[i], errs[i] = p.compileUnit(p.units[i], fmt.Sprintf("unit%d", i))
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	size, err := p.linkCopies(distinct)
	p.unitSize = float64(size) / float64(distinct)
	return p, err
}

// compileUnit works in a folder of its own, since the units' paths may be the same.
func (p *program) compileUnit(u *unit, folder string) ([]byte, error) {
	stem := folder + "/" + u.stem()
	err := errors.Join(p.write(folder+"/mfbt/base.h", baseHeader),
		p.write(stem+".h", []byte(u.header.String())), p.write(stem+".cpp", []byte(u.source.String())))
	if err = cmp.Or(err, execute(filepath.Join(p.dir, folder), p.compile+" "+u.stem()+".cpp -o unit.o")); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(p.dir, folder, "unit.o"))
}

// build writes a binary of at least the given size, and its debug info.
func (p *program) build(size int64, out string) error {
	for copies, got := 0, int64(0); got == 0 || got < size; {
		copies += 1 + int(1.02*float64(size-got)/p.unitSize)
		var err error
		if got, err = p.linkCopies(copies); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(out, 0o777),
		os.Rename(filepath.Join(p.dir, p.binary), filepath.Join(out, p.binary)),
		os.Rename(filepath.Join(p.dir, p.debug), filepath.Join(out, p.debug)))
}

// linkCopies links copies of the units, and returns the size of the binary. All
// other units lie between two copies of one, so that compression gains little from them.
func (p *program) linkCopies(copies int) (int64, error) {
	defer os.RemoveAll(filepath.Join(p.dir, "obj"))
	n := namer{rand.New(rand.NewPCG(2, 2)), map[string]bool{}}
	paths := []string{"runtime.o"}
	for i := range copies {
		u, object := p.units[i%len(p.units)], p.objects[i%len(p.units)]
		names := n.rename(u)
		paths = append(paths, "obj/"+u.dir+"/"+names[0]+".o")
		if err := p.write(paths[i+1], u.patch(object, names)); err != nil {
			return 0, err
		}
	}
	if err := cmp.Or(p.write("objects", []byte(strings.Join(paths, "\n"))), execute(p.dir, p.link)); err != nil {
		return 0, err
	}
	info, err := os.Stat(filepath.Join(p.dir, p.binary))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (p *program) write(name string, data []byte) error {
	path := filepath.Join(p.dir, filepath.FromSlash(name))
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
}

// dumpSymbols fills the breakpad folder from the pe folder beside it.
func dumpSymbols(dir string) error {
	binary := filepath.Join(dir, "breakpad", pe.binary)
	err := errors.Join(os.RemoveAll(binary), os.MkdirAll(filepath.Dir(binary), 0o777), os.Link(filepath.Join(dir, pe.name, pe.binary), binary))
	if err != nil {
		return err
	}
	return execute(dir, "dump_syms --inlines pe/xul.pdb -o breakpad/xul.sym")
}

// execute runs commands in a folder, preferring Debian's names for the tools of LLVM 19.
func execute(dir, commands string) error {
	for line := range strings.Lines(commands) {
		args := strings.Fields(line)
		if _, err := exec.LookPath(args[0] + "-19"); err == nil {
			args[0] += "-19"
		}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%.2000s", args[0], err, output)
		}
	}
	return nil
}
