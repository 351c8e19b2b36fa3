package itanium

import "strings"

func (d *demangler) printExpression(n *node) {
	switch n.kind {
	case kindLiteral:
		d.printLiteral(n)
	case kindCount:
		d.writeNumbered("", n.number, "")
	case kindArgument:
		if n.number == 0 {
			d.write("this")
		} else {
			d.writeNumbered("{parm#", n.number, "}")
		}
	case kindPrefix:
		operand := d.resolve(n.left)
		if n.text == "&" && operand.kind == kindEncoding && operand.right.quals == 0 {
			operand = operand.left
		}
		d.write(n.text)
		d.printOperand(operand)
	case kindPostfix:
		d.printOperand(n.left)
		d.write(n.text)
	case kindBinary:
		d.printBinary(n)
	case kindCall:
		d.printCall(n)
	case kindCast:
		d.printBetween("(", n.left, ")")
		d.printOperand(n.right)
	case kindBraces:
		d.mayDifferIf(n.left != nil && d.resolve(n.left).kind == kindArray)
		d.print(n.left)
		d.printBetween("{", n.right, "}")
	case kindTernary:
		d.printOperand(n.right.left)
		d.write("?")
		d.printOperand(n.right.right.left)
		d.write(" : ")
		d.printOperand(n.right.right.right.left)
	}
}

func (d *demangler) printBetween(before string, n *node, after string) {
	d.write(before)
	d.print(n)
	d.write(after)
}

// printOperand prints an expression in parentheses, unless it is a simple one.
func (d *demangler) printOperand(n *node) {
	n = d.resolve(n)
	switch n.kind {
	case kindName, kindNested, kindArgument, kindBraces:
		d.print(n)
	default:
		d.printBetween("(", n, ")")
	}
}

func (d *demangler) printBinary(n *node) {
	closesTemplate := n.text == ">" || n.text == ">>"
	if closesTemplate {
		d.write("(")
	}
	d.printOperand(n.left)
	if n.text == "[]" {
		d.printBetween("[", n.right, "]")
		return
	}
	d.write(n.text)
	d.printOperand(n.right)
	if closesTemplate {
		d.write(")")
	} else if d.resolve(n.right).kind == kindArgument && strings.HasSuffix(n.text, ">") {
		d.mayDiffer = true
	}
}

func (d *demangler) printCall(n *node) {
	function := d.resolve(n.left)
	switch {
	case function.kind != kindEncoding:
		d.printOperand(function)
	case function.right.left != nil && function.right.quals == 0:
		d.print(function)
	default:
		d.printOperand(function.left)
	}
	d.printBetween("(", n.right, ")")
}

func (d *demangler) printLiteral(n *node) {
	t := d.resolve(n.left)
	value, negative := strings.CutPrefix(n.text, "n")
	suffix, isInteger := integerSuffix(t)
	switch {
	case t == builtins['b'] && n.text == "0":
		d.write("false")
		return
	case t == builtins['b'] && n.text == "1":
		d.write("true")
		return
	case t == extendedBuiltins['n'] && (value == "" || value == "0"):
		d.print(t)
		return
	case !isInteger:
		d.printBetween("(", t, ")")
		if t == builtins['f'] || t == builtins['d'] || t == builtins['e'] || t == builtins['g'] {
			d.write("[")
			suffix = "]"
		}
	}
	if negative {
		d.write("-")
	}
	d.write(value)
	d.write(suffix)
}

// integerSuffix returns how a literal of type t ends, if it needs no cast.
func integerSuffix(t *node) (suffix string, ok bool) {
	switch t {
	case builtins['i']:
		return "", true
	case builtins['j']:
		return "u", true
	case builtins['l']:
		return "l", true
	case builtins['m']:
		return "ul", true
	case builtins['x']:
		return "ll", true
	case builtins['y']:
		return "ull", true
	}
	return "", false
}
