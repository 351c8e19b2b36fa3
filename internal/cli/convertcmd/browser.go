package convertcmd

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// openInBrowser shows a page with $BROWSER, or else the system's choice.
func openInBrowser(page string) error {
	path, err := filepath.Abs(page)
	if err != nil {
		return err
	}
	opener := cmp.Or(os.Getenv("BROWSER"), map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS], "xdg-open")
	cmd := exec.Command(opener, path)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start a browser (%w); open %s in one yourself", err, page)
	}
	return cmd.Process.Release()
}
