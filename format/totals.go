package format

// FunctionBytes returns, for each function, the file bytes in which it is
// innermost and those that have it anywhere in their stack. These are the
// values of [Functions.SelfBytes] and [Functions.TotalBytes]. A function that
// is twice in a stack counts its bytes once.
func (p *Profile) FunctionBytes() (self, total []int64) {
	stacks := &p.Stacks
	self, total = make([]int64, p.Functions.Len()), make([]int64, p.Functions.Len())
	below := make([]int64, stacks.Len())
	for i, stack := range p.Ranges.StackID {
		if stack != None {
			below[stack] += p.Ranges.Size[i]
		}
	}
	for s, bytes := range below {
		self[stacks.FunctionID[s]] += bytes
	}
	for s := len(below) - 1; s >= 0; s-- {
		function, parent := stacks.FunctionID[s], stacks.ParentID[s]
		if parent != None {
			below[parent] += below[s]
		}
		for parent != None && stacks.FunctionID[parent] != function {
			parent = stacks.ParentID[parent]
		}
		if parent == None {
			total[function] += below[s]
		}
	}
	return self, total
}
