package format

// Optional is a value that may be null. The zero value is null, so a producer
// that doesn't know of an optional column can leave it alone.
type Optional[T any] struct {
	Value T
	Valid bool
}

// Some returns an Optional that holds v.
func Some[T any](v T) Optional[T] { return Optional[T]{Value: v, Valid: true} }

// Or returns the value, or fallback if it is null.
func (o Optional[T]) Or(fallback T) T {
	if o.Valid {
		return o.Value
	}
	return fallback
}
