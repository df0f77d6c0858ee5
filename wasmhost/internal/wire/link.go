package wire

// A Link leads to a host. Package sdk's Host is defined as one, so that only belay's
// own packages can make it.
type Link struct {
	call func(function string, args []byte) (answer []byte)
}

// NewLink returns a link that passes each call's JSON to a function, and gets back
// {"result": …} or {"error": …}.
func NewLink(call func(function string, args []byte) (answer []byte)) *Link { return &Link{call} }

// Call calls a host function.
func (l *Link) Call(function string, args []byte) (answer []byte) { return l.call(function, args) }
