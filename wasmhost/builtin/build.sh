#!/bin/sh
# Usage: build.sh build|check [NAME...]
#
# Each folder here that has a manifest.cue is a built-in module. Its build ID is
# a digest of its source, so a module is stale exactly when it lacks that digest,
# whatever the files' times and the toolchain's version.
set -eu
cd "$(dirname "$0")"
export GOOS=wasip1 GOARCH=wasm CGO_ENABLED=0

# The files of a module and of all that it imports, the standard library aside.
sources() {
	go list -deps -f '{{if not .Standard}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}' "./$1"
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}

mode=$1
shift
[ $# -gt 0 ] || set -- */manifest.cue
status=0
for name; do
	name=${name%/manifest.cue}
	[ "$name" != '*' ] || continue
	files=$(sources "$name")
	id=source-$(echo "$files" | tr '\n' '\0' | xargs -0 cat | sha256)
	module=$name/module.wasm
	if grep -qsF "$id" "$module"; then
		continue
	elif [ "$mode" = check ]; then
		echo "wasmhost/builtin/$module does not match its source; run make wasm" >&2
		status=1
	else
		echo "building wasmhost/builtin/$module"
		go build -buildmode=c-shared -trimpath -buildvcs=false -ldflags="-s -w -buildid=$id" -o "$module" "./$name"
		GOOS= GOARCH= go run ../internal/mergedata "$module"
		chmod 644 "$module"
	fi
done
exit $status
