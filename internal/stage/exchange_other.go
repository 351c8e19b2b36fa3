//go:build !linux && !darwin

package stage

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
