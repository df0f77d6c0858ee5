package parse

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/belay-run/belay/pipeline/internal/tree"
	"github.com/belay-run/belay/schema"
)

// module reads the bytes that an entry of handlers names, if it names any.
func (l *loader) module(ctx context.Context, u *Unit, handler *tree.Node) (content schema.Content, ok bool) {
	source, pin := handler.Get("source"), handler.Get("sha256")
	var err error
	if strings.HasPrefix(source.String(), "oci://") {
		var data []byte
		data, err = l.Modules.Pull(ctx, source.Text)
		if content = l.Contents.AddBytes(data); err == nil && pin == nil && !strings.Contains(source.Text, "@sha256:") {
			l.problems.Warnf(source, "this module is not pinned, so whoever can push to the registry chooses what runs").Suggestion = "add sha256: " + content.Digest
		}
	} else if name, found := l.find(u, source); found {
		content, err = l.Files.Content(name)
	} else {
		return content, false
	}
	if err != nil {
		Report(&l.problems, source, err)
	}
	return content, err == nil
}

// readValues reads the params files. The operator names them, so they may be anywhere.
func (l *loader) readValues() {
	for _, name := range l.ParamFiles {
		data, err := readAtMost(name)
		if err != nil {
			l.problems.Errorf(nil, "the params file can't be read: %v", err)
			continue
		}
		file, problems := tree.NewFile(name, data)
		if l.problems.Add(problems...); problems != nil {
			continue
		}
		file.Private = true
		for _, document := range l.valuesIn(file) {
			if document.Is(tree.Map) {
				l.Values = append(l.Values, document)
			} else if document != nil {
				l.problems.Errorf(document, "a params file is a map, and this is %v", document.Kind).Suggestion = "write a line such as NAME: VALUE for each param"
			}
		}
	}
}

func (l *loader) valuesIn(file *tree.File) []*tree.Node {
	if filepath.Ext(file.Name) == ".cue" {
		convert := tree.CUE{Files: map[string]*tree.File{file.Name: file}, Main: file, Problems: &l.problems}
		return []*tree.Node{convert.Tree(cuecontext.New().CompileString(file.Text, cue.Filename(file.Name)), nil)}
	}
	documents, problems := file.Documents()
	l.problems.Add(problems...)
	return documents
}

func readAtMost(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, tree.MaxSize+1))
	if len(data) > tree.MaxSize {
		err = errors.New(name + " is larger than the limit of 64 MiB")
	}
	return data, errors.Join(err, file.Close())
}

// report adds an error that may have positions of its own.
func (l *loader) report(err error) {
	if problems, ok := errors.AsType[schema.Diagnostics](err); ok {
		l.problems.Add(problems...)
	} else {
		Report(&l.problems, nil, err)
	}
}
