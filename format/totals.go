package format

// FunctionBytes returns, for each function, the file bytes in which it is
// innermost and those that have it anywhere in their stack. These are the
// values of [Functions.SelfBytes] and [Functions.TotalBytes].
func (p *Profile) FunctionBytes() (self, total []int64) {
	byStack := make([]int64, p.Stacks.Len())
	for i, stack := range p.Ranges.StackID {
		if stack != None {
			byStack[stack] += p.Ranges.Size[i]
		}
	}
	return p.Stacks.ByFunction(byStack, p.Functions.Len())
}

// ByFunction adds up a weight for each stack into self and total weights for
// each of n functions. A function that is twice in a stack counts it once.
func (t *Stacks) ByFunction(weights []int64, n int) (self, total []int64) {
	self, total = make([]int64, n), make([]int64, n)
	below := make([]int64, len(weights))
	for s := len(weights) - 1; s >= 0; s-- {
		below[s] += weights[s]
		function, parent := t.FunctionID[s], t.ParentID[s]
		self[function] += weights[s]
		if parent != None {
			below[parent] += below[s]
		}
		for parent != None && t.FunctionID[parent] != function {
			parent = t.ParentID[parent]
		}
		if parent == None {
			total[function] += below[s]
		}
	}
	return self, total
}
