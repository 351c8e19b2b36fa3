package pprof

import "encoding/binary"

// These are the field numbers in pprof's proto/profile.proto. Each is named after its message and field.
const (
	profileSampleType  = 1
	profileSample      = 2
	profileMapping     = 3
	profileLocation    = 4
	profileFunction    = 5
	profileStringTable = 6

	valueTypeType = 1
	valueTypeUnit = 2

	sampleLocationID = 1
	sampleValue      = 2
	sampleLabel      = 3

	labelKey = 1
	labelStr = 2

	mappingID              = 1
	mappingMemoryStart     = 2
	mappingMemoryLimit     = 3
	mappingFilename        = 5
	mappingBuildID         = 6
	mappingHasFunctions    = 7
	mappingHasFilenames    = 8
	mappingHasLineNumbers  = 9
	mappingHasInlineFrames = 10

	locationID        = 1
	locationMappingID = 2
	locationAddress   = 3
	locationLine      = 4

	lineFunctionID = 1
	lineLine       = 2

	functionID       = 1
	functionName     = 2
	functionFilename = 4
)

// These are the wire types of protocol buffers.
const (
	wireVarint = 0
	wireBytes  = 2
)

// maxNumberField is the most bytes that [message.number] appends.
const maxNumberField = 1 + binary.MaxVarintLen64

// A message is an encoded protocol buffer. Field numbers must be below 16, so that a tag takes one byte.
type message []byte

// number appends an integer field.
func (m message) number(field byte, value uint64) message {
	m = append(m, field<<3|wireVarint)
	return binary.AppendUvarint(m, value)
}

// bytes appends a length-delimited field: a string, a packed list or another message.
func (m message) bytes(field byte, value message) message {
	m = append(m, field<<3|wireBytes)
	m = binary.AppendUvarint(m, uint64(len(value)))
	return append(m, value...)
}
