package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

const (
	classesPerUnit = 4
	// The first placeholders name the classes, and so must differ between copies.
	firstMember = classesPerUnit
)

// unit is a generated header and source file, named for their first class.
type unit struct {
	area
	names          placeholders
	header, source strings.Builder
}

func (u *unit) stem() string { return u.dir + "/" + u.names[0] }

// In these, $N is a number, $C the class, $O another class, $G one of its inline
// getters, $S one of its inline setters, $M an earlier method and $T a text.
var (
	getters = []string{
		"return mFlags & $N;",
		"return Clamp(mCount, $N, mLimit);",
		"return mValues.IsEmpty() ? $N : mValues.Last();",
		"return mPeer ? mPeer->mCount + $N : 0;",
		"return AddToHash(mFlags, mCount + $N);",
		"return mCached.ValueOr($N);",
	}
	setters = []string{
		"mFlags |= aValue << ($N & 15);",
		"mCount = Min(aValue, $G());",
		"if (aValue != $G()) mCached = Maybe<int>(aValue);",
		"mLimit = (Checked<int>(mLimit) + aValue).Value();",
	}
	statements = []string{
		"if ($G() > aValue + $N)\n    return $N;",
		"$S(aValue ^ $G());",
		"aValue += $G() -\n            $G();",
		"mValues.Append(aValue + $G());",
		"mChildren.Append(aOther);",
		"if (RefPtr<$O> held = mPeer) {\n    aValue += $M(held->mCount, held.Get());\n  }",
		"mPeer = aOther;",
		"aValue = (Checked<int>(aValue) * $N +\n            $G()).Value();",
		"if (auto index = mValues.Find([&](int v) { return v > $G(); })) {\n    mValues.SwapRemove(*index);\n  }",
		"mChildren.ForEach([&](RefPtr<$O>& child) {\n    if (child->mFlags & $N)\n      $S(child->mLimit);\n  });",
		"if (auto* found = mTable.Lookup(aValue + $N))\n    aValue -= (*found)->mCount;",
		"mTable.Put($G(), aOther);",
		"mCached = mCached.Map([&](int v) { return Max(v, $G()); });",
		"if (mChildren.Length() > $N)\n    mChildren.RemoveLast();",
		"if (!aOther) {\n    Log(\"$T\", $G());\n    return -$N;\n  }",
		"switch (mValues[aValue]) {\n    case 0: $S($N); break;\n    case 1: return $G();\n" +
			"    case 2: aValue = $M($N, aOther); break;\n    case 4: $S(aValue); break;\n  }",
		"Swap(mValues[$N], mValues[$G()]);",
		"aValue = $M($G(), mPeer.Get());",
	}
	variable = regexp.MustCompile(`\$[A-Z]`)
)

// class is the state of writing one class.
type class struct {
	*unit
	rand                      *rand.Rand
	name, other               string
	getters, setters, methods []string
}

func newUnit(index int) *unit {
	r := rand.New(rand.NewPCG(1, uint64(index)))
	u := &unit{area: areas[index%len(areas)]}
	fmt.Fprintf(&u.header, "#include \"base.h\"\n\nnamespace mozilla::%s {\n\n", u.namespace)
	for range classesPerUnit {
		fmt.Fprintf(&u.header, "struct %s;\n", u.names.add(14+r.IntN(12)))
	}
	fmt.Fprintf(&u.source, "#include \"%s.h\"\n\nnamespace mozilla::%s {\n", u.stem(), u.namespace)
	for i := range classesPerUnit {
		// A class uses only earlier ones, which are complete.
		c := class{unit: u, rand: r, name: u.names[i], other: u.names[r.IntN(i+1)]}
		c.write()
	}
	u.header.WriteString("\n}\n")
	u.source.WriteString("\n}\n")
	return u
}

func (c *class) write() {
	c.emit(&c.header, `
struct $C : RefCounted<$C> {
  int mFlags, mCount, mLimit;
  Maybe<int> mCached;
  RefPtr<$O> mPeer;
  Array<int> mValues;
  Array<RefPtr<$O>> mChildren;
  HashMap<RefPtr<$O>> mTable;

  static const int sTable[1850];
  virtual void Destroy();`)
	// This code has a range for every 6 bytes. The table dilutes that to xul.dll's one for every 13 bytes of the file.
	c.emit(&c.source, "\nconst int $C::sTable[1850] = {$N, $N, $N, $N};")
	c.emit(&c.source, "\nvoid $C::Destroy() {\n  this->~$C();\n  Free(this);\n}")
	for range 4 + c.rand.IntN(8) {
		c.emit(&c.header, "  int "+c.member(&c.getters)+"() {\n    "+c.pick(getters)+"\n  }")
	}
	for range 2 + c.rand.IntN(5) {
		c.emit(&c.header, "  void "+c.member(&c.setters)+"(int aValue) {\n    "+c.pick(setters)+"\n  }")
	}
	for range 10 + c.rand.IntN(30) {
		signature := c.member(&c.methods) + "(int aValue, $O* aOther)"
		c.emit(&c.header, "  "+c.pick([]string{"", "", "virtual "})+"int "+signature+";")
		c.emit(&c.source, "\nint $C::"+signature+" {")
		for range 1 + int(c.rand.ExpFloat64()*5) {
			c.emit(&c.source, "  "+c.pick(statements))
		}
		c.emit(&c.source, "  return aValue;\n}")
	}
	c.header.WriteString("};\n")
}

func (c *class) member(list *[]string) string {
	*list = append(*list, c.names.add(9+c.rand.IntN(16)))
	return (*list)[len(*list)-1]
}

func (c *class) pick(from []string) string { return from[c.rand.IntN(len(from))] }

func (c *class) emit(to *strings.Builder, text string) {
	to.WriteString(variable.ReplaceAllStringFunc(text, func(v string) string {
		switch v[1] {
		case 'C':
			return c.name
		case 'O':
			return c.other
		case 'G':
			return c.pick(c.getters)
		case 'S':
			return c.pick(c.setters)
		case 'M':
			return c.pick(c.methods)
		case 'T':
			// The class's name is within the 32 characters that name a literal in PE.
			return c.name + " failed in " + c.pick(c.methods)
		}
		return strconv.Itoa(1 + c.rand.IntN(1<<c.rand.IntN(12)))
	}) + "\n")
}
