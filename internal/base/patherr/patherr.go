// Package patherr lets an error of the file system read as all others do: the file, then the cause.
package patherr

import (
	"errors"
	"io/fs"
)

// Cause drops the operation and the path from err, if it has them.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
