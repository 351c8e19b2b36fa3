package names

import "testing"

func TestGeneratedGoNamesMakeNoFalsePackages(t *testing.T) {
	for name, want := range map[string]string{
		// Up to Go 1.19.
		"type..eq.main.Basket":                "main",
		"type..eq.net/http.Server":            "net/http",
		"type..hash.[2]crypto/tls.Config":     "crypto/tls",
		"type..eq.[2]interface {}":            "runtime",
		"type..eq.struct { os.file int }":     "runtime",
		"type..namedata.*http.Server.":        "runtime",
		"type..importpath.net/http.":          "runtime",
		"type.*net/http.Server":               "net/http",
		"type.*":                              "runtime",
		"go.itab.*net/http.Server,io.Closer":  "net/http",
		"go.itab.syscall.Errno,error":         "syscall",
		"go.buildid":                          "runtime",
		"go.(*struct { net/http.Flusher }).F": "runtime",
		// From Go 1.20.
		"type:.eq.net/http.Server":             "net/http",
		"type:.eq.M12K4M16":                    "runtime",
		"type:.eq.go.shape.net/http.Server":    "runtime",
		"type:noalg.[]net/http.Cookie":         "net/http",
		"type:map.group[string]net/url.URL":    "runtime",
		"go:itab.*go.uber.org/zap.Logger,io.W": "go.uber.org/zap",
		// Real packages.
		"go.uber.org/zap.New":    "go.uber.org/zap",
		"go/types.NewPackage":    "go/types",
		"go%2eopencensus%2eio.F": "go.opencensus.io",
	} {
		if got := Package(name, "", "go"); got != want {
			t.Errorf("%s is in %q, want %q", name, got, want)
		}
	}
}
