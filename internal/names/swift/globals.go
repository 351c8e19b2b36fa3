package swift

import (
	"slices"
	"strconv"
	"strings"
)

// madeFor names something that the compiler made for a type or an entity.
func madeFor(subject node, role string) node {
	if subject.is(anyType) && subject.module == "" { // such as a tuple, which is in no module
		return node{kind: global, text: role + " for " + subject.text}
	}
	text := subject.text
	if subject.is(entity | global) {
		text = subject.name()
	}
	return node{kind: global, text: text + " [" + role + "]", module: subject.module}
}

// The roles of the operators that have one operand, by what that is.
var (
	typeRoles = map[string]string{
		"N": "type metadata", "Mf": "full type metadata", "MP": "generic type metadata pattern", "Ma": "type metadata accessor",
		"ML": "lazy cache variable", "MD": "demangling cache variable", "Md": "demangling cache variable", "MR": "mangled name",
		"Mr": "type metadata completion function", "Mi": "type metadata instantiation function", "MI": "type metadata instantiation cache",
		"Ml": "type metadata initialization cache", "Mm": "metaclass", "MM": "specialized metaclass", "Mb": "specialized type metadata accessor",
		"Mn": "nominal type descriptor", "Hn": "nominal type descriptor record", "Mu": "method lookup function",
		"MU": "ObjC metadata update function", "Ms": "ObjC resilient class stub", "Mt": "full ObjC resilient class stub",
		"Mo": "class metadata base offset", "MF": "field descriptor", "MB": "builtin type descriptor", "MC": "superclass descriptor",
		"MN": "noncanonical specialized type metadata", "Mz": "specialized type metadata token", "WV": "value witness table",
		"TC": "coroutine continuation prototype",

		"wal": "allocateBuffer", "wca": "assignWithCopy", "wta": "assignWithTake", "wde": "deallocateBuffer", "wxx": "destroy",
		"wXX": "destroyBuffer", "wXx": "destroyArray", "wCP": "initializeBufferWithCopyOfBuffer", "wCp": "initializeBufferWithCopy",
		"wcp": "initializeWithCopy", "wTK": "initializeBufferWithTakeOfBuffer", "wTk": "initializeBufferWithTake", "wtk": "initializeWithTake",
		"wpr": "projectBuffer", "wxs": "storeExtraInhabitant", "wxg": "getExtraInhabitantIndex", "wCc": "initializeArrayWithCopy",
		"wTt": "initializeArrayWithTakeFrontToBack", "wtT": "initializeArrayWithTakeBackToFront", "wug": "getEnumTag",
		"wup": "destructiveProjectEnumData", "wui": "destructiveInjectEnumTag", "wet": "getEnumTagSinglePayload", "wst": "storeEnumTagSinglePayload",
	}
	protocolRoles = map[string]string{
		"Mp": "protocol descriptor", "Hr": "protocol descriptor record", "TL": "protocol requirements base descriptor",
		"MS": "self-conformance descriptor", "WS": "self-conformance witness table",
	}
	conformanceRoles = map[string]string{
		"Mc": "conformance descriptor", "Hc": "conformance record", "MA": "associated type descriptor", "WP": "witness table",
		"Wa": "witness table accessor", "WG": "generic witness table", "Wp": "witness table pattern", "Wr": "resilient witness table",
		"WI": "witness table instantiation function",
	}
	contextRoles = map[string]string{"MXE": "extension descriptor", "MXX": "anonymous descriptor"}
	symbolRoles  = map[string]string{
		"MV": "property descriptor", "MQ": "descriptor", "Ho": "descriptor record", "Mg": "descriptor accessor",
		"Mh": "descriptor accessor implementation", "Mj": "descriptor accessor key", "Mk": "descriptor accessor variable",
		"MK": "instantiation cache", "MJ": "noncanonical instantiation cache", "Mq": "uniquable", "HF": "accessible function record",
		"Wvd": "field offset", "Wvi": "indirect field offset", "WC": "enum case",
		"TA": "partial apply", "Ta": "ObjC partial apply", "Tj": "dispatch thunk", "Tq": "method descriptor", "Tc": "curry thunk",
		"To": "@objc", "TO": "@nonobjc", "TD": "dynamic", "Td": "direct method reference", "Tm": "merged", "Tu": "async function pointer",
		"TE": "distributed thunk", "TF": "distributed accessor", "TS": "self-conformance witness",
		"TI": "replaceable implementation", "Tx": "replaceable key", "TX": "replaceable variable",
		"Twb": "back deployment thunk", "TwB": "back deployment fallback", "TwS": "#_hasSymbol query",
		"Twc": "coroutine function pointer", "Twd": "default override",
	}
	outlinedRoles = map[byte]string{
		'y': "copy", 'e': "consume", 'r': "retain", 's': "release", 'b': "init with take", 'B': "init with take",
		'c': "init with copy", 'C': "init with copy", 'd': "assign with take", 'D': "assign with take", 'f': "assign with copy",
		'F': "assign with copy", 'h': "destroy", 'H': "destroy", 'i': "enum tag store", 'j': "enum projection", 'g': "enum tag load",
	}
)

// global reads an operator that makes something for a type, a conformance or an entity.
func (p *parser) global(first byte) node {
	const longest = 3
	for length := range min(longest, len(p.rest)+1) {
		operator := string(first) + p.rest[:length]
		if n, ok := p.simpleGlobal(operator); ok {
			p.take(length)
			return n
		}
	}
	switch {
	case first == 'T':
		return p.thunk()
	case first == 'W':
		return p.witness()
	case first == 'M' && p.accept("XM"):
		return memberOf(p.popModule(), "module descriptor", "")
	case first == 'M' && p.accept("XY"):
		p.pop(identifier)
		return madeFor(p.popContext(), contextRoles["MXX"])
	}
	return p.fail()
}

// simpleGlobal applies an operator if it is in one of the tables.
func (p *parser) simpleGlobal(operator string) (node, bool) {
	if role, ok := typeRoles[operator]; ok {
		return madeFor(p.pop(anyType), role), true
	}
	if role, ok := symbolRoles[operator]; ok {
		return madeFor(p.pop(entity|global|anyType), role), true
	}
	if role, ok := protocolRoles[operator]; ok {
		return madeFor(p.popProtocol(), role), true
	}
	if role, ok := contextRoles[operator]; ok {
		return madeFor(p.popContext(), role), true
	}
	if role, ok := conformanceRoles[operator]; ok {
		conformer, protocol := p.popConformance()
		return madeFor(conformer, role+" for "+protocol), true
	}
	return node{}, false
}

// popConformance takes a type's conformance to a protocol. It belongs to the module that declares it.
func (p *parser) popConformance() (conformer node, protocol string) {
	p.drop(signature)
	in := p.popModule()
	protocol = p.popProtocol().text
	return extendedIn(in.module, p.pop(anyType)), protocol
}

// witness reads the other operators that start with W.
func (p *parser) witness() node {
	switch c := p.next(); c {
	case 'O':
		c := p.next()
		role, ok := outlinedRoles[c]
		if !ok {
			return p.fail()
		}
		if c == 'i' || c == 'j' {
			role += " of case " + strconv.Itoa(p.index())
		}
		p.drop(signature)
		return madeFor(p.pop(anyType), "outlined "+role)
	case 'l', 'L':
		conformer, protocol := p.popConformance()
		subject, role := p.pop(anyType), "lazy witness table accessor for "
		if c == 'L' {
			role = "lazy witness table cache for "
		}
		if subject.module != conformer.module {
			subject = extendedIn(conformer.module, subject)
		}
		return madeFor(subject, role+protocol)
	case 'b':
		base := p.popProtocol().text
		conformer, protocol := p.popConformance()
		return madeFor(conformer, "base witness table accessor for "+protocol+": "+base)
	case 'T':
		required := p.popProtocol().text
		path := p.popAssociatedPath()
		conformer, protocol := p.popConformance()
		return madeFor(conformer, "associated witness table accessor for "+protocol+"."+path+": "+required)
	case 'Z', 'z':
		var variables []string
		for p.drop(firstElement) {
			variables = append(variables, p.pop(declName).text)
		}
		slices.Reverse(variables)
		role := "one-time initialization function"
		if c == 'z' {
			role = "one-time initialization token"
		}
		return madeFor(memberOf(p.popContext(), strings.Join(variables, ","), ""), role)
	}
	return p.fail()
}

// thunk reads the other operators that start with T.
func (p *parser) thunk() node {
	switch c := p.next(); c {
	case 'Q', 'Y': // a part of an async function
		p.index()
		return p.pop(entity | global)
	case 'f':
		return p.clone()
	case 't', 'g', 'G', 'B', 's', 'i':
		return p.specialization(c)
	case 'p', 'P':
		p.skipSpecializationInfo()
		function := p.popType()
		return madeFor(p.pop(entity|global), SpecializedRole+"<"+function+">")
	case 'W':
		requirement := p.pop(entity)
		conformer, protocol := p.popConformance()
		return madeFor(memberOf(conformer, requirement.member, requirement.suffix), "witness for "+protocol)
	case 'V':
		p.pop(entity)
		return madeFor(p.pop(entity), "vtable thunk")
	case 'R', 'r', 'y':
		p.drop(signature)
		if c == 'y' {
			p.popType() // Self
		}
		to := p.popType()
		return node{kind: global, text: "reabstraction thunk from " + p.popType() + " to " + to}
	case 'U':
		actor := p.popType()
		return madeFor(p.pop(global), "on "+actor)
	case 'z', 'Z':
		p.index()
		p.drop(signature)
		p.popType() // the result
		return madeFor(typeNamed(p.popType()), "completion handler")
	case 'K', 'k', 'H', 'h':
		return p.keyPathThunk(c)
	case 'v':
		role := "outlined variable #" + strconv.Itoa(p.index())
		p.accept("r")
		return madeFor(p.pop(entity|global), role)
	case 'e':
		p.skipPast("_")
		return madeFor(p.pop(entity|global), "outlined bridged call")
	case 'l':
		protocol := p.pop(nominal)
		return madeFor(protocol, "associated type descriptor for "+p.pop(identifier).text)
	case 'n', 'N':
		return p.associatedConformance(c)
	case 'b':
		base := p.popProtocol().text
		return madeFor(p.pop(anyType), "base conformance descriptor for "+base)
	}
	return p.fail()
}

func (p *parser) associatedConformance(c byte) node {
	required := p.popProtocol().text
	subject, ok := p.popIf(otherType)
	if !ok {
		subject.text = p.popAssociatedPath()
	}
	role := "associated conformance descriptor for "
	if c == 'N' {
		role = "default associated conformance accessor for "
	}
	return madeFor(p.pop(anyType), role+subject.text+": "+required)
}

func (p *parser) keyPathThunk(c byte) node {
	role := "key path getter"
	switch {
	case c == 'H':
		role = "key path equality"
	case c == 'h':
		role = "key path hash"
	case p.accept("mu"), p.accept("MA"):
		role = "key path method"
	case c == 'k':
		role = "key path setter"
	}
	p.accept("q") // it can be inlined into other modules
	if c == 'H' || c == 'h' {
		p.drop(signature)
		indexes := p.popType()
		p.dropAll(anyType)
		return madeFor(typeNamed(indexes), role)
	}
	p.dropAll(anyType | signature)
	return madeFor(p.pop(entity), role)
}

// SpecializedRole starts the role of a generic function's instance. The type arguments follow, in angle brackets.
const SpecializedRole = "specialized "

func (p *parser) specialization(c byte) node {
	if c == 't' { // arguments that were dropped
		p.skipAny("t" + digits)
		p.next()
	}
	p.skipSpecializationInfo()
	arguments := p.popList(p.popType)
	return madeFor(p.pop(entity|global), SpecializedRole+"<"+join(arguments)+">")
}

// skipSpecializationInfo skips some flags, and the number of the pass that made a specialization.
func (p *parser) skipSpecializationInfo() {
	p.skipAny("mqar")
	if !isDigit(p.next()) {
		p.fail()
	}
}

// clone reads how the optimizer changed the parameters of a function, and returns that function.
func (p *parser) clone() node {
	p.skipSpecializationInfo()
	p.skipPast("_")
	if !p.accept("n") { // the result was changed too
		p.next()
		p.skipAny("DGOX")
	}
	p.dropAll(anyType | identifier) // the closures and constants that it took in
	return p.pop(entity | global)
}
