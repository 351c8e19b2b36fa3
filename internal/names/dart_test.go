package names

import "testing"

func TestPlaceDart(t *testing.T) {
	for _, test := range []struct{ name, path, scope, pkg string }{
		{"Client.send", "package:http/src/client.dart", "package:http/src/client.dart::Client", "package:http"},
		{"get.<anonymous closure>", "package:http/http.dart", "package:http/http.dart", "package:http"},
		{"new _Uri.file", "dart:core/uri.dart", "dart:core::_Uri", "dart:core"},
		{"int.parse", "dart:core-patch/integers_patch.dart", "dart:core::int", "dart:core"},
		{"main", "/app/bin/main.dart", "main.dart", "main.dart"},
		// These are the paths with --resolve-dwarf-paths.
		{"Client.send", "/home/me/.pub-cache/hosted/host/http-1.2.0/lib/src/client.dart", "package:http/src/client.dart::Client", "package:http"},
		{"Text.build", "/flutter/packages/flutter/lib/src/widgets/text.dart", "package:flutter/src/widgets/text.dart::Text", "package:flutter"},
		{"_HttpParser._doParse", "sdk/lib/_http/http_parser.dart", "dart:_http::_HttpParser", "dart:_http"},
		{"_Timer._run", "sdk/lib/_internal/vm/lib/timer_impl.dart", "dart:isolate::_Timer", "dart:isolate"},
	} {
		if scope, pkg := Place(test.name, test.path, ""); scope != test.scope || pkg != test.pkg {
			t.Errorf("%s in %s: got %q and %q, want %q and %q", test.name, test.path, scope, pkg, test.scope, test.pkg)
		}
	}
}
