package objfile

// Metadata reports nothing yet: the bytes of ELF tables stay without an owner.
func (e *elfFile) Metadata(*Metadata, func(error)) {}
