package elf

import (
	"debug/elf"

	"github.com/binsize/binsize/internal/base/cursor"
)

// dynamicTags has the first value of each tag in a dynamic section.
type dynamicTags map[elf.DynTag]uint64

func (e *reader) readDynamicTags(data []byte) dynamicTags {
	tags, word := dynamicTags{}, e.bin.PointerSize
	for c := cursor.New(data, e.bin.ByteOrder); c.Len() >= 2*word; {
		tag, value := elf.DynTag(c.Uint(word)), c.Uint(word)
		if tag == elf.DT_NULL {
			break
		}
		if _, seen := tags[tag]; !seen {
			tags[tag] = value
		}
	}
	return tags
}

// dynamicSection returns the tags of the dynamic section, and the strings that they refer to.
func (e *reader) dynamicSection() (dynamicTags, []byte) {
	for i, header := range e.file.Sections {
		if header.Type == elf.SHT_DYNAMIC && uint64(header.Link) < uint64(len(e.file.Sections)) {
			return e.readDynamicTags(e.bin.Contents(&e.bin.Sections[i])), e.bin.Contents(&e.bin.Sections[header.Link])
		}
	}
	return nil, nil
}

func (e *reader) soname() string {
	tags, names := e.dynamicSection()
	if offset, ok := tags[elf.DT_SONAME]; ok {
		return cursor.StringAt(names, offset)
	}
	return ""
}
