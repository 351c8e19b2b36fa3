package dwarf

// The numbers are those of DWARF 5, chapter 7, and of GCC's and LLVM's extensions to it.

type tag uint32

const (
	tagArray           tag = 0x01
	tagClass           tag = 0x02
	tagEnumeration     tag = 0x04
	tagFormalParameter tag = 0x05
	tagLexicalBlock    tag = 0x0b
	tagPointer         tag = 0x0f
	tagReference       tag = 0x10
	tagCompileUnit     tag = 0x11
	tagStructure       tag = 0x13
	tagSubroutineType  tag = 0x15
	tagTypedef         tag = 0x16
	tagUnion           tag = 0x17
	tagEllipsis        tag = 0x18
	tagInlined         tag = 0x1d
	tagModule          tag = 0x1e
	tagMemberPointer   tag = 0x1f
	tagSubrange        tag = 0x21
	tagBaseType        tag = 0x24
	tagCatchBlock      tag = 0x25
	tagConst           tag = 0x26
	tagSubprogram      tag = 0x2e
	tagTryBlock        tag = 0x32
	tagVariable        tag = 0x34
	tagVolatile        tag = 0x35
	tagRestrict        tag = 0x37
	tagNamespace       tag = 0x39
	tagRvalueReference tag = 0x42
	tagAtomic          tag = 0x47
	tagSkeletonUnit    tag = 0x4a
	tagParameterPack   tag = 0x4108
)

func (t tag) isClass() bool {
	return t == tagStructure || t == tagClass || t == tagUnion || t == tagEnumeration
}

type form uint16

const (
	formNone          form = 0x00
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21

	formLLVMAddrxOffset form = 0x2001
)

// attribute numbers the attributes that are read, so that an entry can hold them in an array.
type attribute uint8

const (
	atIgnored attribute = iota
	atSibling
	atName
	atLinkageName
	atLowPC
	atHighPC
	atRanges
	atOrigin // abstract_origin or specification
	atDeclFile
	atDeclLine
	atCallFile
	atCallLine
	atLocation
	atExternal
	atDeclaration
	atInline
	atArtificial
	atType
	atContainingType
	atByteSize
	atUpperBound
	atCount
	atLanguage
	atProducer
	atCompDir
	atStmtList
	atStrOffsetsBase
	atAddrBase
	atRnglistsBase
	atGNURangesBase
	atLoclistsBase
	atDwoName
	atDwoID
	atMacros
	atLocationViews
	attributeCount
)

var attributes = [...]attribute{
	0x01: atSibling, 0x02: atLocation, 0x03: atName, 0x0b: atByteSize, 0x10: atStmtList,
	0x11: atLowPC, 0x12: atHighPC, 0x13: atLanguage, 0x1b: atCompDir, 0x1d: atContainingType,
	0x2f: atUpperBound, 0x31: atOrigin, 0x34: atArtificial, 0x37: atCount, 0x3a: atDeclFile,
	0x3b: atDeclLine, 0x3f: atExternal, 0x47: atOrigin, 0x49: atType, 0x55: atRanges,
	0x58: atCallFile, 0x59: atCallLine, 0x6e: atLinkageName, 0x72: atStrOffsetsBase, 0x73: atAddrBase,
	0x74: atRnglistsBase, 0x76: atDwoName, 0x79: atMacros, 0x8c: atLoclistsBase,
	0x20: atInline, 0x25: atProducer, 0x3c: atDeclaration,
	0x2007: atLinkageName, 0x2119: atMacros, 0x2130: atDwoName, 0x2131: atDwoID,
	0x2132: atGNURangesBase, 0x2133: atAddrBase, 0x2137: atLocationViews,
}

// attributeSet has a bit for each attribute.
type attributeSet uint64

func (s attributeSet) has(a attribute) bool { return s&(1<<a) != 0 }

var languages = map[uint64]string{
	0x01: "c", 0x02: "c", 0x0c: "c", 0x1d: "c", 0x2c: "c", 0x3e: "c",
	0x04: "c++", 0x19: "c++", 0x1a: "c++", 0x21: "c++", 0x2a: "c++", 0x2b: "c++", 0x3a: "c++",
	0x03: "ada", 0x0d: "ada", 0x2e: "ada", 0x2f: "ada",
	0x07: "fortran", 0x08: "fortran", 0x0e: "fortran", 0x22: "fortran", 0x23: "fortran", 0x2d: "fortran",
	0x09: "pascal", 0x10: "objective-c", 0x11: "objective-c++", 0x13: "d", 0x16: "go", 0x18: "haskell",
	0x1b: "ocaml", 0x1c: "rust", 0x1e: "swift", 0x1f: "julia", 0x26: "kotlin", 0x27: "zig",
	0x31: "asm", 0x8001: "asm",
}
