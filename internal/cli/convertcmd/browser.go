package convertcmd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// openInBrowser shows a page in the user's browser, and does not wait for it.
func openInBrowser(page string) error {
	path, err := filepath.Abs(page)
	if err != nil {
		return err
	}
	cmd := exec.Command(browserCommand(), path)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start a browser (%w); open %s in one yourself", err, page)
	}
	return cmd.Process.Release()
}

func browserCommand() string {
	if browser := os.Getenv("BROWSER"); browser != "" {
		return browser
	}
	switch runtime.GOOS {
	case "darwin":
		return "open"
	case "windows":
		return "explorer"
	}
	return "xdg-open"
}
