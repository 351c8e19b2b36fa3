package itanium

import (
	"strconv"
	"strings"
)

func (d *demangler) write(s string) { d.out = append(d.out, s...) }

func (d *demangler) writeNumbered(before string, n int32, after string) {
	d.write(before)
	d.out = strconv.AppendInt(d.out, int64(n), 10)
	d.write(after)
}

// resolve returns what a template parameter stands for, and any other node as it is.
func (d *demangler) resolve(n *node) *node {
	for n.kind == kindParameter {
		n = n.bound
		if n == d.pack {
			n = d.element
		}
	}
	return n
}

// print prints a node, which may be nil. If the node has been printed before, it copies that text.
func (d *demangler) print(n *node) {
	if n == nil {
		return
	}
	if n.kind == kindName || n.kind == kindBuiltin {
		d.write(n.text)
		return
	}
	d.step()
	// Within an expansion, the text of a node depends on the element.
	reusable := n.contains == 0 || d.pack == nil
	if n.end > 0 && reusable {
		d.out = append(d.out, d.out[n.start:n.end]...)
		return
	}
	start, declarators := len(d.out), d.declarators
	d.printUncached(n)
	if reusable && declarators == d.declarators {
		n.start, n.end = int32(start), int32(len(d.out))
	}
}

func (d *demangler) printUncached(n *node) {
	switch n.kind {
	case kindNested, kindLocal:
		d.print(n.left)
		d.write("::")
		d.print(n.right)
	case kindTemplate:
		d.printTemplate(n)
	case kindEncoding:
		d.printEncoding(n)
	case kindPointer, kindLvalue, kindRvalue, kindQualified, kindArray, kindFunction, kindMember:
		d.printType(n)
	case kindOperator:
		d.write("operator")
		if isLower(n.text[0]) {
			d.write(" ")
		}
		d.write(strings.TrimSuffix(n.text, " "))
	case kindTagged:
		d.print(n.left)
		d.write("[abi:")
		d.write(n.text)
		d.write("]")
	case kindConstructor:
		d.print(n.left)
	case kindDestructor:
		d.write("~")
		d.print(n.left)
	case kindConversion:
		d.write("operator ")
		d.print(n.left)
	case kindLambda:
		d.write("{lambda(")
		d.print(n.right)
		d.writeNumbered(")#", n.number, "}")
	case kindUnnamed:
		d.writeNumbered("{unnamed type#", n.number, "}")
	case kindDefaultArg:
		d.writeNumbered("{default arg#", n.number, "}::")
		d.print(n.left)
	case kindText:
		d.print(n.left)
		d.write(n.text)
		d.print(n.right)
	case kindList:
		d.print(n.left)
		for item := n.right; item != nil; item = item.right {
			d.write(", ")
			d.print(item.left)
		}
	case kindPack, kindDeclared:
		d.print(n.right)
	case kindParameter:
		d.print(d.resolve(n))
	case kindAuto:
		d.writeNumbered("auto:", n.number+1, "")
	case kindExpansion:
		d.printExpansion(n)
	default:
		d.printExpression(n)
	}
}

func (d *demangler) printTemplate(n *node) {
	wrappers, declarators := d.wrappers, d.declarators
	d.wrappers = 0
	d.print(n.left)
	d.mayDifferIf(n.left.kind == kindAuto)
	if d.endsWith('<') {
		d.write(" ")
	}
	d.write("<")
	d.printArguments(n.right)
	if d.endsWith('>') {
		d.write(" ")
	}
	d.write(">")
	d.wrappers, d.declarators = wrappers, declarators
}

func (d *demangler) endsWith(c byte) bool { return len(d.out) > 0 && d.out[len(d.out)-1] == c }

// printArguments prints a list without its empty packs.
func (d *demangler) printArguments(list *node) {
	first := true
	for ; list != nil; list = list.right {
		mayBePack := list.left.kind >= kindPack
		if mayBePack && d.isEmpty(list.left) {
			continue
		}
		if !first {
			d.write(", ")
		}
		d.print(list.left)
		first = false
	}
}

// isEmpty reports whether n is a pack, or the expansion of one, that has no elements.
func (d *demangler) isEmpty(n *node) bool {
	d.step()
	n = d.resolve(n)
	switch n.kind {
	case kindPack:
		for list := n.right; list != nil; list = list.right {
			if !d.isEmpty(list.left) {
				return false
			}
		}
		return true
	case kindExpansion:
		return n.bound != nil && n.bound.right == nil
	}
	return false
}

func (d *demangler) printExpansion(n *node) {
	if n.bound == nil {
		d.printOperand(n.left)
		d.write("...")
		return
	}
	pack, element := d.pack, d.element
	for list := n.bound.right; list != nil; list = list.right {
		if list != n.bound.right {
			d.write(", ")
		}
		d.pack, d.element = n.bound, list.left
		d.print(n.left)
	}
	d.pack, d.element = pack, element
}
